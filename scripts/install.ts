// Installs the dependencies of a fresh clone, so that `npm start` and `npm test` need no prior step.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/typescript')) execSync('npm ci --include=dev', { stdio: 'inherit' });
