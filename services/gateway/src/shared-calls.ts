/** Callers that ask the same thing at the same time share one call. */
export function sharedCalls<T>(): (key: string, call: () => Promise<T>) => Promise<T> {
  const underWay = new Map<string, Promise<T>>();
  return (key, call) => {
    const answer = underWay.get(key) ?? call().finally(() => underWay.delete(key));
    underWay.set(key, answer);
    return answer;
  };
}
