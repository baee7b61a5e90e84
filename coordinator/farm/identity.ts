// A coordinator's token, key and self-signed certificate.
// @peculiar/x509 requires this polyfill to be loaded first.
import 'reflect-metadata';

import { SubjectAlternativeNameExtension, X509CertificateGenerator } from '@peculiar/x509';
import { KeyObject, randomBytes, subtle } from 'node:crypto';
import { CERTIFICATE_NAME } from '../../shared/protocol/join-file.ts';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

export interface Identity {
  readonly token: string;
  /** The coordinator's certificate, PEM-encoded. */
  readonly certificate: string;
  /** PEM. It never leaves the coordinator. */
  readonly key: string;
}

export async function createIdentity(): Promise<Identity> {
  const keys = await subtle.generateKey(ALGORITHM, true, ['sign']);
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: [{ CN: [CERTIFICATE_NAME] }],
    extensions: [new SubjectAlternativeNameExtension([{ type: 'dns', value: CERTIFICATE_NAME }])],
    // Workers pin the certificate, so it never expires: neither clock skew nor a late resume may invalidate it.
    notBefore: new Date(0),
    notAfter: new Date('9999-12-31T23:59:59Z'),
    signingAlgorithm: ALGORITHM,
    keys,
  });
  return {
    token: randomBytes(32).toString('base64url'),
    certificate: certificate.toString(),
    key: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }),
  };
}
