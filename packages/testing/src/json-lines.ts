/** The value on each finished line. The last line of a running process, or of a growing file, may be only half there. */
export const jsonLines = (text: string) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
