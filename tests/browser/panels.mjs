// Drives the domain tree, the dialogs and the inspector as a person does: by roles and labels.

export const byRole = (within, role, name) => within.getByRole(role, { name, exact: true });
export const inspector = (page) => byRole(page, 'complementary', 'Inspector');
export const treeItem = (page, title) => byRole(page, 'treeitem', title);
export const field = (within, label) => within.getByLabel(label, { exact: true });
export const press = (within, name) => byRole(within, 'button', name).click();

export async function choose(within, menu, item) {
  await press(within, menu);
  await byRole(within, 'menuitem', item).click();
}

export async function openEmptyWorkspace(page) {
  await treeItem(page, 'Cluster cluster1').waitFor();
  await choose(page, 'Workspace', 'New empty workspace');
  await byRole(page, 'heading', 'Build a domain').waitFor();
}

/** Opens a scenario as a new workspace, which is paused. */
export async function openScenario(page, scenario) {
  await treeItem(page, 'Cluster cluster1').waitFor();
  const buffer = Buffer.from(JSON.stringify({ format: 1, name: 'Under test', ...scenario }));
  await page.locator('input[type=file]').setInputFiles({ name: 'scenario.json', mimeType: 'application/json', buffer });
  await byRole(inspector(page), 'heading', 'Under test').waitFor();
}

/** Sets switches, lists and text boxes by their labels. */
export async function fillIn(within, values) {
  for (const [label, value] of Object.entries(values)) {
    const control = field(within, label);
    if (typeof value === 'boolean') await control.setChecked(value);
    else if (await control.evaluate((element) => element.tagName === 'SELECT')) await control.selectOption(value);
    else await control.fill(String(value)).then(() => control.blur());
  }
}

/** Fills in the open dialog, confirms it, and waits until it has closed. */
export async function confirm(page, button, values = {}) {
  const dialog = page.getByRole('dialog');
  await fillIn(dialog, values);
  await press(dialog, button);
  await dialog.waitFor({ state: 'detached' });
}

export async function add(page, kind, values) {
  await choose(page, 'Add', kind);
  await confirm(page, 'Add', values);
}

export async function inspect(page, title, tab) {
  await treeItem(page, title).click();
  if (tab) await byRole(inspector(page), 'tab', tab).click();
  return inspector(page);
}

export async function unfold(page, section) {
  const button = byRole(inspector(page), 'button', section);
  if ((await button.getAttribute('aria-expanded')) === 'false') await button.click();
}

/** The text beside a term such as "Current" or "State". */
export function fact(within, term) {
  return within.locator(`dt:text-is("${term}") + dd`).first().innerText();
}

/** One figure of each named group in the inspector: a member, or "Totals". */
export function figures(page, term, groups = ['Totals']) {
  const read = async (name) => Number((await fact(byRole(inspector(page), 'group', name), term)).replaceAll(',', ''));
  return Promise.all(groups.map(read));
}
