//! A row of tabs. Its owner renders the panel.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub(crate) struct TabsProps {
    pub label: AttrValue,
    pub tabs: Vec<AttrValue>,
    pub selected: usize,
    pub onselect: Callback<usize>,
}

#[component]
pub(crate) fn Tabs(props: &TabsProps) -> Html {
    let list = use_node_ref();
    let onkeydown = {
        let (list, onselect, selected, count) =
            (list.clone(), props.onselect.clone(), props.selected, props.tabs.len());
        move |event: KeyboardEvent| {
            let next = match event.key().as_str() {
                "ArrowRight" => (selected + 1) % count,
                "ArrowLeft" => (selected + count - 1) % count,
                _ => return,
            };
            event.stop_propagation();
            onselect.emit(next);
            let tab = list.cast::<Element>().and_then(|list| list.child_nodes().get(next as u32));
            tab.map(|tab| tab.unchecked_into::<HtmlElement>().focus());
        }
    };
    html! {
        <div ref={list} class="tabs" role="tablist" aria-label={&props.label} {onkeydown}>
            for (index, tab) in props.tabs.iter().enumerate() {
                <button
                    type="button"
                    role="tab"
                    aria-selected={(index == props.selected).to_string()}
                    tabindex={if index == props.selected { "0" } else { "-1" }}
                    onclick={props.onselect.reform(move |_| index)}
                >
                    {tab}
                </button>
            }
        </div>
    }
}
