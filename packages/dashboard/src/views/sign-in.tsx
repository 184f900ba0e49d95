import { Notice, PageTitle } from '../parts/basics.tsx';

export function SignIn({ wasRefused, onToken }: { wasRefused: boolean; onToken(token: string): void }) {
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    onToken(String(new FormData(event.target as HTMLFormElement).get('token')).trim());
  }
  return (
    <form class="card sign-in" onSubmit={submit}>
      <PageTitle title="This gateway needs a token" />
      <p class="muted">
        It is the one that the gateway was started with. This tab keeps it until you close it or sign out.
      </p>
      {wasRefused && (
        <div role="alert">
          <Notice tone="danger">That token is wrong. The page keeps trying it, in case it becomes right.</Notice>
        </div>
      )}
      <label>
        Token
        <input name="token" type="password" required pattern="\s*[!-~]+\s*" title="Printable ASCII, with no spaces" />
      </label>
      <button type="submit" class="primary">
        Connect
      </button>
    </form>
  );
}
