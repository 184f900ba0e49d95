/** The numbers in a sentence, each with its unit, so that a test of them outlives the wording. */
export const figuresIn = (text: string): string[] => text.match(/(?:\d+(?:\.\d+)?(?:ms|[smh%])?)+/g) ?? [];
