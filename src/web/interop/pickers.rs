//! The ways to hand over files within a dialog: the two pickers, and a drop.

use web_sys::{HtmlElement, HtmlInputElement};
use yew::prelude::*;

use super::reading::ImportItem;
use crate::widgets::{Button, Glyph};

#[derive(PartialEq, Properties)]
pub(super) struct PickersProps {
    /// What the files are, as it goes before "files" and "folder".
    pub label: &'static str,
    pub onsources: Callback<Vec<ImportItem>>,
    /// Further buttons.
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub(super) fn Pickers(PickersProps { label, onsources, children }: &PickersProps) -> Html {
    let (files, folder) = (use_node_ref(), use_node_ref());
    let pick = |picker: &NodeRef| {
        let picker = picker.clone();
        move |()| picker.cast::<HtmlElement>().iter().for_each(HtmlElement::click)
    };
    let onsources = onsources.clone();
    let onchange = Callback::from(move |event: Event| {
        let picker: HtmlInputElement = event.target_unchecked_into();
        let sources = ImportItem::picked(&picker);
        // Or picking the same file again, once it is mended, would be no change.
        picker.set_value("");
        if !sources.is_empty() {
            onsources.emit(sources);
        }
    });
    html! {
        <div class="row wrap">
            <Button label="Choose files…" onclick={pick(&files)} />
            <Button label="Choose a folder…" icon={Glyph::Folder} onclick={pick(&folder)} />
            {children.clone()}
            <input ref={files} type="file" multiple=true hidden=true aria-label={format!("{label} files")} onchange={&onchange} />
            <input ref={folder} type="file" webkitdirectory=true hidden=true aria-label={format!("{label} folder")} {onchange} />
        </div>
    }
}

/// For `dragover` and `drop`. Anywhere else on the page, a drop would be an import.
pub(super) fn drop_handlers(onsources: &Callback<Vec<ImportItem>>) -> (Callback<DragEvent>, Callback<DragEvent>) {
    let take = |event: &DragEvent| {
        event.prevent_default();
        event.stop_propagation();
    };
    let ondrop = onsources.filter_reform(move |event: DragEvent| {
        take(&event);
        event.data_transfer().map(|dragged| ImportItem::dropped(&dragged)).filter(|sources| !sources.is_empty())
    });
    (Callback::from(move |event| take(&event)), Callback::from(move |event| ondrop.emit(event).unwrap_or(())))
}
