/** Keeps the tests from ever touching a cluster of the user's. Gives the path of their own kubeconfig. */
export function requireOwnCluster(): string {
  const { KUBECONFIG, TIDEGATE_TEST_KUBECONFIG } = process.env;
  if (KUBECONFIG && KUBECONFIG === TIDEGATE_TEST_KUBECONFIG) return KUBECONFIG;
  throw new Error('these tests run only on a cluster of their own: use `npm run test:node` or `npm run test:kind`');
}
