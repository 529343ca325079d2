// Applications: their files come in, and they are undeployed and deployed again.

import path from 'node:path';

import { ROOT, eventually, isAccessibleInBothThemes, test } from './harness.mjs';
import { byRole, fact, figures, inspect, inspector, press } from './panels.mjs';
import { button, isOpen, setSpeed } from './sandbox.mjs';

test('a folder with an application and its plan runs, and the application can be undeployed', async ({ page }) => {
  await button(page, 'Bring your domain').click();
  const chooser = page.waitForEvent('filechooser');
  await button(page, 'Choose a folder…').click();
  await (await chooser).setFiles(path.join(ROOT, 'tests/fixtures/shop-application'));
  await byRole(page, 'region', 'Read').getByText('The plan changes max-beans-in-free-pool of Packer from 4 to 8.').waitFor();
  await button(page, 'Watch it run').click();
  await isOpen(page, 'shop-application');
  await setSpeed(page, '10');
  await inspect(page, 'Message-Driven Bean Packer');
  await eventually(async () => (await figures(page, 'Acknowledged'))[0] > 0, true);

  await inspect(page, 'Application shop-application');
  await press(inspector(page), 'Undeploy');
  await eventually(() => fact(inspector(page), 'State'), 'Undeployed');
  await isAccessibleInBothThemes(page);
  await press(inspector(page), 'Packer');
  await inspector(page).getByText('Its application, shop-application, is undeployed.').waitFor();

  await inspect(page, 'Application shop-application');
  await press(inspector(page), 'Deploy');
  await press(inspector(page), 'Packer');
  await eventually(() => fact(inspector(page), 'Status'), 'Running');
});
