// Brings the JavaScript API to a page, a worker or Node. jms-sandbox.d.ts declares it.

/** @typedef {import('./jms-sandbox.js').Api} Api */

/** @type {Promise<Api> | undefined} */
let loading;

/** @returns {Promise<Api>} */
async function start() {
  // The build writes this file. It names the WebAssembly and its glue, whose own names change with their content.
  const engine = await import(new URL('../../engine.js', import.meta.url).href);
  // Node's fetch reads no files.
  const isFile = engine.WASM.protocol === 'file:';
  await engine.default({ module_or_path: isFile ? (await import('node:fs/promises')).readFile(engine.WASM) : engine.WASM });
  return engine.api();
}

export function load() {
  return (loading ??= start().catch((cause) => {
    loading = undefined;
    throw new Error(`JMS Sandbox could not be loaded from ${new URL('../../', import.meta.url)}: ${cause.message}`, { cause });
  }));
}
