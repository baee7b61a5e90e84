// Builds dist/: types from the gRPC contract, WebAssembly for each kernel directory, the bundles, and the library.
import { buildBundles } from './bundle.ts';
import { buildKernels } from './kernels.ts';
import { isStale, runTool } from './tools.ts';

const contract = 'proto/farm.proto';
if (isStale('proto/generated/farm.ts', [contract])) {
  runTool(
    '@grpc/proto-loader/build/bin/proto-loader-gen-types.js',
    ...['--longs=Number', '--defaults', '--grpcLib=@grpc/grpc-js'],
    ...['--importFileExtension=.ts', '--outDir=proto/generated', contract],
  );
}

buildKernels();
buildBundles();
runTool('typescript/bin/tsc', '-p', 'tsconfig.build.json');
