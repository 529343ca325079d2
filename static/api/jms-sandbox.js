// Brings the JavaScript API to a page of your own. jms-sandbox.d.ts declares it.

/** @type {Promise<import('./jms-sandbox.js').Api> | undefined} */
let loading;

export function load() {
  return (loading ??= new Promise((resolve, reject) => {
    const frame = Object.assign(document.createElement('iframe'), { hidden: true, src: new URL('../../#api', import.meta.url).href });
    frame.addEventListener('load', () => {
      const site = frame.contentDocument?.defaultView;
      const fail = () => reject(new Error(`JMS Sandbox did not start from ${frame.src}, which must have this page's origin.`));
      if (!site?.document.querySelector('script')) return fail();
      const hand = () => site.jmsSandbox && resolve(site.jmsSandbox);
      site.addEventListener('jmssandboxready', hand);
      site.addEventListener('error', fail);
      hand();
    });
    document.documentElement.append(frame);
  }));
}
