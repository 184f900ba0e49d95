// Starts the sidecar from bytecode that was made when it was built, since every new pod waits for it.
const { setFlagsFromString } = process.getBuiltinModule('node:v8');
// The heap has its size by now. While any flag is off its default, V8 refuses all bytecode, that of Node's modules too.
setFlagsFromString('--max-semi-space-size=0');

const { existsSync, readFileSync } = process.getBuiltinModule('node:fs');
const { Script } = process.getBuiltinModule('node:vm');
const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);

const filename = require.resolve('./queue-proxy-code.js');
// Under another Node than the one that built it, the source is compiled instead.
const bytecode = new URL(`queue-proxy-${process.version}-${process.arch}.bytecode`, import.meta.url);
const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
new Script(readFileSync(filename, 'utf8'), { filename, cachedData }).runInThisContext()(require).main();
