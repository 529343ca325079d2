// The service worker: the site opens offline after one visit. scripts/stamp-offline fills in these two for each build,
// so a new release is a new worker, which stores its own copy and then drops the old one.
const VERSION = '';
/** @type {string[]} */
const FILES = [];

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
// Several copies of the site may share an origin.
const FAMILY = `jms-sandbox ${worker.registration.scope} `;
const CACHE = FAMILY + VERSION;

async function store() {
  const cache = await caches.open(CACHE);
  await cache.addAll(['./', ...FILES].map((file) => new Request(file, { cache: 'no-cache' })));
  await worker.skipWaiting();
}

async function dropOlder() {
  const older = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/**
 * The network comes first, so that an update takes effect with the next load.
 * @param {Request} request
 */
async function answer(request) {
  try {
    return await fetch(request, { cache: 'no-cache' });
  } catch {
    return (await caches.match(request, { cacheName: CACHE, ignoreSearch: true })) ?? Response.error();
  }
}

worker.addEventListener('install', (event) => event.waitUntil(store()));
worker.addEventListener('activate', (event) => event.waitUntil(dropOlder()));
worker.addEventListener('fetch', (event) => {
  if (event.request.url.startsWith(worker.registration.scope)) event.respondWith(answer(event.request));
});
