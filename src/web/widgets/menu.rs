//! A button that opens a list of actions. Between items, `<hr/>` is a divider and `<p class="eyebrow">` a heading.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::{Glyph, Icon, Look};

/// With less than this to its right, a menu opens to the left.
const ROOM_PX: f64 = 280.0;

#[derive(PartialEq, Properties)]
pub(crate) struct MenuProps {
    /// The button's name, and its caption unless `icon_only` or `caption` says otherwise.
    pub label: AttrValue,
    #[prop_or_default]
    pub caption: Option<AttrValue>,
    #[prop_or_default]
    pub icon: Option<Glyph>,
    #[prop_or_default]
    pub icon_only: bool,
    #[prop_or(Look::Quiet)]
    pub look: Look,
    /// Off within a widget that has keys of its own.
    #[prop_or(true)]
    pub tab_stop: bool,
    pub children: Html,
}

#[component]
pub(crate) fn Menu(props: &MenuProps) -> Html {
    let (button, list) = (use_node_ref(), use_node_ref());
    let place = use_state(|| None::<String>);
    use_effect_with((place.is_some(), list.clone()), |(_, list)| focus_item(list, |_, _| 0));

    let open = {
        let (place, button) = (place.clone(), button.clone());
        move |event: MouseEvent| {
            event.stop_propagation();
            place.set(button.cast::<Element>().map(|button| place_beside(&button)));
        }
    };
    let close = {
        let (place, button) = (place.clone(), button.clone());
        Callback::from(move |()| {
            place.set(None);
            button.cast::<HtmlElement>().map(|button| button.focus());
        })
    };
    let onkeydown = {
        let (close, list) = (close.clone(), list.clone());
        move |event: KeyboardEvent| {
            event.stop_propagation();
            match event.key().as_str() {
                "ArrowDown" => focus_item(&list, |at, count| (at + 1) % count),
                "ArrowUp" => focus_item(&list, |at, count| (at + count - 1) % count),
                "Home" => focus_item(&list, |_, _| 0),
                "End" => focus_item(&list, |_, count| count - 1),
                "Escape" | "Tab" => close.emit(()),
                _ => return,
            }
            event.prevent_default();
        }
    };
    let dismiss = close.reform(|event: MouseEvent| event.stop_propagation());
    html! {
        <>
            <button
                ref={button}
                type="button"
                class={classes!("button", props.look.class(), props.icon_only.then_some("square"))}
                aria-label={&props.label}
                title={props.icon_only.then(|| props.label.clone())}
                aria-haspopup="menu"
                aria-expanded={place.is_some().to_string()}
                tabindex={(!props.tab_stop).then_some("-1")}
                onclick={open}
            >
                if let Some(glyph) = props.icon { <Icon {glyph} /> }
                if !props.icon_only {
                    <span class="clip">{props.caption.as_ref().unwrap_or(&props.label)}</span>
                    <Icon glyph={Glyph::ChevronDown} />
                }
            </button>
            if let Some(style) = (*place).clone() {
                <div class="menu-shield" onclick={&dismiss} />
                <div ref={list} class="menu" role="menu" aria-label={&props.label} {style} {onkeydown} onclick={dismiss}>
                    {props.children.clone()}
                </div>
            }
        </>
    }
}

/// Opens towards the side of the window that has room.
fn place_beside(button: &Element) -> String {
    let (rect, page) = (button.get_bounding_client_rect(), gloo::utils::document_element());
    let (width, height) = (f64::from(page.client_width()), f64::from(page.client_height()));
    let (side, x) = if width - rect.left() > ROOM_PX { ("left", rect.left()) } else { ("right", width - rect.right()) };
    let (edge, y) = if rect.top() < height * 0.6 { ("top", rect.bottom()) } else { ("bottom", height - rect.top()) };
    format!(
        "{side}:{x}px;{edge}:{}px;max-width:min(22rem,{}px);max-height:{}px",
        y + 4.0,
        width - x - 8.0,
        height - y - 16.0
    )
}

/// `pick` gets the index of the focused item and the number of items.
fn focus_item(list: &NodeRef, pick: fn(u32, u32) -> u32) {
    let items = list.cast::<Element>().and_then(|list| list.query_selector_all(".menu-item:enabled").ok());
    let Some(items) = items.filter(|items| items.length() > 0) else { return };
    let focused = gloo::utils::document().active_element().map(Into::into);
    let at = (0..items.length()).find(|&index| items.get(index) == focused).unwrap_or(0);
    items.get(pick(at, items.length())).map(|item| item.unchecked_into::<HtmlElement>().focus());
}

#[derive(PartialEq, Properties)]
pub(crate) struct MenuItemProps {
    pub label: AttrValue,
    pub onclick: Callback<()>,
    #[prop_or_default]
    pub icon: Option<Glyph>,
    /// A second line.
    #[prop_or_default]
    pub hint: Option<AttrValue>,
    /// Its key, shown at the right.
    #[prop_or_default]
    pub shortcut: Option<AttrValue>,
    #[prop_or_default]
    pub danger: bool,
    #[prop_or_default]
    pub disabled: bool,
}

#[component]
pub(crate) fn MenuItem(props: &MenuItemProps) -> Html {
    html! {
        <button
            type="button"
            role="menuitem"
            tabindex="-1"
            class={classes!("menu-item", props.danger.then_some("danger"))}
            aria-label={&props.label}
            aria-description={props.hint.clone()}
            disabled={props.disabled}
            onclick={props.onclick.reform(drop)}
        >
            if let Some(glyph) = props.icon { <Icon {glyph} /> }
            <span class="grow">
                {&props.label}
                if let Some(hint) = &props.hint { <small>{hint}</small> }
            </span>
            if let Some(shortcut) = &props.shortcut { <small>{shortcut}</small> }
        </button>
    }
}
