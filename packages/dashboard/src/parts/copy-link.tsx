import { useEffect, useRef, useState } from 'preact/hooks';

const CONFIRMATION_MS = 2000;

/** @param link Gives the view's address with fixed times, so that it shows the same thing later. */
export function CopyLink({ link }: { link(): string }) {
  const [outcome, setOutcome] = useState<{ url: string; isCopied: boolean }>();
  const field = useRef<HTMLInputElement>(null);

  async function copy(): Promise<void> {
    const url = new URL(link(), location.href).href;
    try {
      await navigator.clipboard.writeText(url);
      setOutcome({ url, isCopied: true });
    } catch {
      // A page that came over plain HTTP from another machine has no clipboard.
      setOutcome({ url, isCopied: false });
    }
  }

  useEffect(() => {
    field.current?.focus();
    field.current?.select();
    const timer = outcome?.isCopied ? setTimeout(() => setOutcome(undefined), CONFIRMATION_MS) : undefined;
    return () => clearTimeout(timer);
  }, [outcome]);

  return (
    <>
      <button type="button" class="copy" aria-live="polite" onClick={copy}>
        {outcome?.isCopied ? 'Copied' : 'Copy link'}
      </button>
      {outcome?.isCopied === false && (
        <label class="link-to-copy">
          Copy this link
          <input ref={field} readOnly value={outcome.url} onBlur={() => setOutcome(undefined)} />
        </label>
      )}
    </>
  );
}
