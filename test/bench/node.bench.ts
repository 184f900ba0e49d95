// On the real node of `npm run test:node`, after the quick start. The app is a small Node.js server whose readiness is
// probed each second, and its image is already on the node.
//
// 1. Wake: one request from a pod to the Service of a workload at zero, timed by that pod until the whole reply is in.
// 2. Start and removal: a Deployment is scaled to one pod by hand, and back to none. The time runs from the write until
//    a watch shows the pod ready, or gone. The same app without Tidegate and with each way of capture take turns.
// 3. A hung app: it blocks for good, with a liveness probe every 5 s and Kubernetes' default grace period of 30 s. The
//    time runs until a watch shows it restarted. With and without Tidegate hang together.
//
// Each trial starts at a random point of the kubelet's one-second periods. Settings: TRIALS (10), HANGS (3).
import { spawnSync } from 'node:child_process';
import { PROJECT_ROOT } from '@tidegate/testing';
import { followQuickStart, hasCluster } from '../node/support/setup.ts';

if (!process.env.TIDEGATE_TEST_KUBECONFIG) {
  const command = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  process.exit(spawnSync(`${PROJECT_ROOT}test/node/sandbox`, command, { stdio: 'inherit' }).status ?? 1);
}

if (!hasCluster()) await followQuickStart();
// That module connects to the cluster as it loads.
await import('./node/measure.ts');
process.exit();
