import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { selfSigned } from '@tidegate/testing/certificate';

/** A new folder with a self-signed certificate for 127.0.0.1, which is its own authority. */
export async function folderWithCertificate() {
  const folder = mkdtempSync(join(tmpdir(), 'tidegate-queues-'));
  const [certFile, keyFile] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const { cert, key } = await selfSigned();
  writeFileSync(certFile, cert);
  writeFileSync(keyFile, key);
  return { folder, certFile, keyFile, remove: () => rmSync(folder, { recursive: true, force: true }) };
}
