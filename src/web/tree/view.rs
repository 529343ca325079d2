//! A tree that folds, follows the selection, and works by keyboard.

use std::rc::Rc;

use indexmap::IndexMap;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

use crate::builder::{Builder, Task, use_builder};
use crate::sandbox::use_model;
use crate::selection::{Selection, use_selection};
use crate::widgets::{Glyph, Icon, Menu, Tone, grouped};
use jms_sandbox_core::domain::{Kind, Model, Severity, Topology};
use jms_sandbox_web::tree::TreeNode;

/// A longer list shows this many at a time.
const PAGE: usize = 100;

/// A node in view.
struct TreeRow {
    /// The titles from the root down, which identify it across edits.
    path: String,
    depth: usize,
    /// None for a leaf.
    open: Option<bool>,
    selected: bool,
    /// Closed, it takes on its children's findings.
    node: TreeNode,
    hidden_count: usize,
    /// For the row that ends a page: the path of the list that it lengthens.
    lengthens: Option<String>,
}

#[derive(PartialEq, Properties)]
pub(super) struct TreeProps {
    pub label: &'static str,
    pub roots: Rc<[TreeNode]>,
    pub all_open: bool,
}

#[component]
pub(super) fn Tree(props: &TreeProps) -> Html {
    let (selection, builder, shown, list) = (use_selection(), use_builder(), use_model(), use_node_ref());
    let folds = use_state(IndexMap::<String, bool>::new);
    let pages = use_state(IndexMap::<String, usize>::new);
    let focused = use_state_eq(|| None::<String>);
    let mut layout = TreeRows {
        folds: &folds,
        pages: &pages,
        all_open: props.all_open,
        selection: &selection,
        model: shown.model(),
        topology: shown.topology(),
        rows: vec![],
        to_selected: vec![],
    };
    layout.add(&props.roots, "", 0, true);
    let TreeRows { rows, to_selected, .. } = layout;
    let rows: Rc<[TreeRow]> = rows.into();

    use_effect_with(to_selected, {
        let folds = folds.clone();
        move |paths| {
            folds.set((*folds).clone().into_iter().chain(paths.iter().map(|path| (path.clone(), true))).collect())
        }
    });
    let selected = rows.iter().position(|row| row.selected);
    use_effect_with((selected, list.clone()), |(selected, list)| {
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        selected
            .and_then(|index| item(list, index))
            .inspect(|item| item.scroll_into_view_with_scroll_into_view_options(&options));
    });

    let toggle = {
        let (rows, folds) = (rows.clone(), folds.clone());
        Callback::from(move |index: usize| {
            let TreeRow { path, open, .. } = &rows[index];
            folds.set((*folds).clone().into_iter().chain(open.map(|open| (path.clone(), !open))).collect());
        })
    };
    let activate = {
        let (rows, toggle) = (rows.clone(), toggle.clone());
        Callback::from(move |index: usize| match &rows[index].node.selects {
            Selection::None => match rows[index].lengthens.clone() {
                Some(path) => {
                    let mut longer = (*pages).clone();
                    *longer.entry(path).or_insert(1) += 1;
                    pages.set(longer);
                }
                None => toggle.emit(index),
            },
            target => selection.set(target.clone()),
        })
    };
    let onkey = {
        let (rows, list, builder, toggle, activate) =
            (rows.clone(), list.clone(), builder.clone(), toggle.clone(), activate.clone());
        Callback::from(move |(index, event): (usize, KeyboardEvent)| {
            let (row, focus) = (&rows[index], |index| drop(item(&list, index).map(|item| item.focus())));
            match (event.key().as_str(), row.open, row.node.edits.clone()) {
                ("ArrowRight", Some(false), _) | ("ArrowLeft", Some(true), _) => toggle.emit(index),
                ("ArrowDown", ..) | ("ArrowRight", Some(true), _) => focus(index + 1),
                ("ArrowUp", ..) => focus(index.saturating_sub(1)),
                ("ArrowLeft", ..) => {
                    focus(rows[..index].iter().rposition(|above| above.depth < row.depth).unwrap_or(index))
                }
                ("Home", ..) => focus(0),
                ("End", ..) => focus(rows.len() - 1),
                ("Enter" | " ", ..) => activate.emit(index),
                ("F2", _, Some(key)) => builder.start(Task::Rename(key)),
                ("Delete", _, Some(key)) => {
                    focus(index.saturating_sub(1));
                    builder.start(Task::Delete(key));
                }
                _ => return,
            }
            event.prevent_default();
            event.stop_propagation();
        })
    };
    let tab_stop = rows.iter().position(|row| Some(&row.path) == focused.as_ref()).or(selected).unwrap_or(0);
    let items = rows.iter().enumerate().map(|(index, row)| {
        let (path, focused) = (row.path.clone(), focused.setter());
        let onchevron = toggle.reform(move |event: MouseEvent| {
            event.stop_propagation();
            index
        });
        html! {
            <div
                key={row.path.clone()}
                role="treeitem"
                class={classes!("tree-row", (row.depth == 0).then_some("heading"))}
                style={format!("--depth:{}", row.depth.saturating_sub(1))}
                aria-label={row.node.title.clone()}
                aria-level={(row.depth + 1).to_string()}
                aria-expanded={row.open.map(|open| open.to_string())}
                aria-selected={row.selected.to_string()}
                aria-description={row.node.severity.map(severity_words)}
                tabindex={if index == tab_stop { "0" } else { "-1" }}
                onclick={activate.reform(move |_| index)}
                onkeydown={onkey.reform(move |event| (index, event))}
                oncontextmenu={open_menu}
                onfocus={move |_| focused.set(Some(path.clone()))}
            >
                <span class="chevron" onclick={row.open.map(|_| onchevron)}>if row.open.is_some() { <Icon glyph={Glyph::ChevronRight} /> }</span>
                {contents(row, &builder, index == tab_stop)}
            </div>
        }
    });
    html! { <div ref={list.clone()} class="tree" role="tree" aria-label={props.label}>{for items}</div> }
}

fn contents(TreeRow { node, hidden_count, lengthens, .. }: &TreeRow, builder: &Builder, tab_stop: bool) -> Html {
    html! {
        <>
            if let Some(glyph) = node.kind.map(Glyph::Of).or(lengthens.as_ref().map(|_| Glyph::More)) { <Icon {glyph} /> }
            <span class="clip" title={node.title.clone()}>{&*node.text}</span>
            <span class="tree-detail clip">if node.kind.is_none() && *hidden_count > 0 { {hidden_count} } else { {&node.detail} }</span>
            if let Some(severity) = node.severity {
                <span class={classes!("tree-finding", Tone::from(severity).class())} title={severity_words(severity)}><Icon glyph={Tone::from(severity).glyph()} /></span>
            }
            <span class="tree-menu" onkeydown={|event: KeyboardEvent| if matches!(event.key().as_str(), "Enter" | " ") { event.stop_propagation() }}>
                if let Some(key) = &node.edits {
                    <Menu label={format!("Actions for {}", key.name)} icon={Glyph::More} icon_only=true {tab_stop}>{builder.items_for(key)}</Menu>
                } else if !node.adds.is_empty() {
                    <Menu label={format!("Add to {}", node.text)} icon={Glyph::Plus} icon_only=true {tab_stop}>{builder.add_items("Add", node.adds, None)}</Menu>
                }
            </span>
        </>
    }
}

fn severity_words(severity: Severity) -> &'static str {
    if severity == Severity::Error { "Has an error" } else { "Has a warning" }
}

fn item(list: &NodeRef, index: usize) -> Option<HtmlElement> {
    list.cast::<Element>()?.query_selector_all("[role=treeitem]").ok()?.get(index as u32)?.dyn_into().ok()
}

/// A right click opens the row's own menu.
fn open_menu(event: MouseEvent) {
    let row = event.target_unchecked_into::<Element>().closest("[role=treeitem]").ok().flatten();
    if let Some(button) = row.and_then(|row| row.query_selector("[aria-haspopup]").ok().flatten()) {
        event.prevent_default();
        button.unchecked_into::<HtmlElement>().click();
    }
}

/// Flattens the nodes that are in view into rows.
struct TreeRows<'a> {
    folds: &'a IndexMap<String, bool>,
    /// How many pages of a long list are in view, where that is more than one.
    pages: &'a IndexMap<String, usize>,
    all_open: bool,
    selection: &'a Selection,
    model: &'a Model,
    topology: &'a Topology,
    rows: Vec<TreeRow>,
    /// The paths of the nodes that the selected one lies within.
    to_selected: Vec<String>,
}

impl TreeRows<'_> {
    fn add(&mut self, nodes: &[TreeNode], parent: &str, depth: usize, in_view: bool) {
        let mut left_out = 0;
        let length = self.pages.get(parent).unwrap_or(&1) * PAGE;
        for (index, node) in nodes.iter().enumerate() {
            let (selected, holds_selected) = (self.is_selected(node), self.holds_selected(node));
            let in_view = in_view && (index < length || selected || holds_selected);
            left_out += u64::from(!in_view);
            if !in_view && !holds_selected {
                continue;
            }
            // By identity, so that a renamed row keeps its focus and its folds.
            let path = match &node.edits {
                Some(key) => format!("{parent}\n{} {}", key.kind.key(), self.model.identity(key)),
                None => format!("{parent}\n{}", node.title),
            };
            let open = self.all_open || self.folds.get(&path).copied().unwrap_or(!node.starts_closed);
            if in_view {
                let (severity, hidden_count) =
                    if open { (node.severity, 0) } else { (node.worst_within(), node.children.len()) };
                let (open, node) = ((!node.children.is_empty()).then_some(open), TreeNode { severity, ..node.clone() });
                self.rows.push(TreeRow {
                    path: path.clone(),
                    depth,
                    open,
                    selected,
                    node,
                    hidden_count,
                    lengthens: None,
                });
            }
            self.add(&node.children, &path, depth + 1, in_view && open);
            self.to_selected.extend(holds_selected.then_some(path));
        }
        if in_view && left_out > 0 {
            let text = Rc::<str>::from(format!("Show more ({})", grouped(left_out)));
            let node = TreeNode { title: text.clone(), text, ..TreeNode::default() };
            let (path, lengthens) = (format!("{parent}\n"), Some(parent.to_owned()));
            self.rows.push(TreeRow { path, depth, open: None, selected: false, node, hidden_count: 0, lengthens });
        }
    }

    fn holds_selected(&self, node: &TreeNode) -> bool {
        node.children.iter().any(|child| self.is_selected(child) || self.holds_selected(child))
    }

    fn is_selected(&self, node: &TreeNode) -> bool {
        let is_dynamic_server = matches!(*self.selection, Selection::Server(_)) && node.kind == Some(Kind::Cluster);
        let configures_it = node.edits.is_some() && node.edits.as_ref() == self.selection.resource(self.topology);
        (node.selects != Selection::None && node.selects == *self.selection) || (configures_it && !is_dynamic_server)
    }
}
