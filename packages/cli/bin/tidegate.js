#!/bin/sh
// 2>/dev/null; [ "$1" = queue-proxy ] && exec node --max-semi-space-size=4 "$0" "$@"; exec node "$0" "$@"

// The line above is a comment to Node and the whole program to sh, which replaces itself with Node. It is there because
// V8 takes the size of its young generation only at launch, and the small one that suits the sidecar would slow the rest.

if (process.argv[2] === 'queue-proxy') {
  process.argv.splice(2, 1);
  await import('../dist/queue-proxy.js');
} else {
  await import('../dist/tidegate.js');
}
