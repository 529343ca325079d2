//! The left panel: the domain tree and the JNDI tree.

mod view;

use std::rc::Rc;

use yew::prelude::*;

use super::builder::{CLIENTS, ENVIRONMENT, MODULE_RESOURCES, SERVICES, Task, use_builder};
use super::sandbox::use_model;
use super::widgets::{Glyph, Look, Menu, MenuItem, Tabs, grouped, typed};
use jms_sandbox_web::tree::{self, TreeNode};
use view::Tree;

/// With more resources than this, the panel offers a filter.
const FEW_RESOURCES: usize = 30;
const MOST_MATCHES: usize = 100;

#[component]
pub(crate) fn Navigator() -> Html {
    let (shown, builder, tab, filter) = (use_model(), use_builder(), use_state(|| 0), use_state(String::new));
    use_effect_with(shown.scenario().name.clone(), {
        let filter = filter.setter();
        move |_| filter.set(String::new())
    });
    let all = use_memo((*tab, shown.model_version()), |(tab, _)| -> Rc<[TreeNode]> {
        if *tab == 0 { tree::domain(&shown) } else { tree::jndi(shown.topology()) }.into()
    });
    let (label, wanted, mut found) = (["Domain structure", "JNDI tree"][*tab], filter.trim().to_lowercase(), 0);
    let roots =
        if wanted.is_empty() { (*all).clone() } else { tree::matching(&all, &wanted, MOST_MATCHES, &mut found) };
    let onselect = {
        let tab = tab.setter();
        move |index| tab.set(index)
    };
    html! {
        <>
            <div class="navigator-head">
                <Tabs label="View" tabs={vec!["Domain".into(), "JNDI".into()]} selected={*tab} {onselect} />
                <Menu label="Add" icon={Glyph::Plus} look={Look::Plain}>
                    <MenuItem label="Cluster with a distributed queue" icon={Glyph::Bolt} onclick={builder.on(Task::AddCluster)} />
                    for kinds in [ENVIRONMENT, SERVICES, MODULE_RESOURCES, CLIENTS] { <hr />{builder.add_items("", kinds, None)} }
                    <hr />
                    <MenuItem label="Something else…" hint="Bridges, store-and-forward, migration, quotas" icon={Glyph::More} onclick={builder.on(Task::ChooseKind(None))} />
                </Menu>
            </div>
            if shown.model().iter().count() > FEW_RESOURCES || !filter.is_empty() {
                <input class="input tree-filter" type="search" aria-label="Filter by name" placeholder="Filter by name" value={(*filter).clone()} oninput={move |event: InputEvent| filter.set(typed(&event))} />
            }
            if found > MOST_MATCHES {
                <p class="tree-count muted small" role="status">{format!("The first {MOST_MATCHES} of {} matches", grouped(found as u64))}</p>
            }
            if roots.is_empty() {
                <p class="tree-empty muted">{if wanted.is_empty() { "Each cluster and standalone server has a JNDI tree. There is none yet." } else { "Nothing has such a name." }}</p>
            } else {
                <Tree {label} {roots} all_open={!wanted.is_empty()} />
            }
        </>
    }
}
