/** The last release, which the benchmarks compare with and the upgrade test starts from. */
export const RELEASE_COMMIT = '4be8604fba6016562fe6a9719163df15508fc48a';
