// The service worker: the site opens offline after one visit. scripts/stamp-offline fills in these two for each build,
// so a new release is a new worker, which stores its own copy and then drops the old one.
const VERSION = '';
/** @type {string[]} */
const FILES = [];

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
// Several copies of the site may share an origin.
const FAMILY = `jms-sandbox ${worker.registration.scope} `;
const CACHE = FAMILY + VERSION;
const PATIENCE_MS = 3000;
// The module and its glue have a hash in their names, so the copy is never out of date.
const NAMED_BY_CONTENT = /\/jms-sandbox-web-[^/]+$/;

// Once the host has failed, the rest of that page load does not wait for it again.
let isHostDown = false;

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
 * The host comes first, so that an update takes effect with the next load.
 * @param {Request} request
 */
async function answer(request) {
  const copy = await caches.match(request, { cacheName: CACHE, ignoreSearch: true });
  if (!copy) return fetch(request, { cache: 'no-cache' });
  if (request.mode === 'navigate') isHostDown = false;
  if (isHostDown || NAMED_BY_CONTENT.test(request.url)) return copy;
  /** @type {Promise<null>} */
  const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, null));
  const response = await Promise.race([fetch(request, { cache: 'no-cache' }).catch(() => null), patience]);
  if (response && response.status < 500 && response.status !== 404) return response;
  isHostDown = true;
  return copy;
}

worker.addEventListener('install', (event) => event.waitUntil(store()));
worker.addEventListener('activate', (event) => event.waitUntil(dropOlder()));
worker.addEventListener('fetch', (event) => {
  if (event.request.url.startsWith(worker.registration.scope)) event.respondWith(answer(event.request));
});
