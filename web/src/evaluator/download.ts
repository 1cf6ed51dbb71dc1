/** The build fills this in. The version keeps a cache from pairing files of two builds. */
declare const EVALUATOR: { bytes: number; version: string };

export const assetURL = (assets: URL, name: string): URL => new URL(`${name}?v=${EVALUATOR.version}`, assets);

/** Fetches and compiles the evaluator. It is stored gzipped, since a plain file host may not compress. */
export async function download(assets: URL, onProgress: (fraction: number) => void): Promise<WebAssembly.Module> {
  const response = await fetch(assetURL(assets, "evaluator.bin"));
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  let received = 0;
  const counter = new TransformStream<Uint8Array<ArrayBuffer>, BufferSource>({
    transform(chunk, next) {
      received += chunk.length;
      onProgress(Math.min(received / EVALUATOR.bytes, 1));
      next.enqueue(chunk);
    },
  });
  const wasm = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(wasm, { headers: { "Content-Type": "application/wasm" } }));
}
