//! Dropped, picked or pasted things as the input of an import. Of a folder, only configuration files are read.

use gloo::file::File;
use gloo::file::futures::read_as_bytes;
use js_sys::{Array, Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, HtmlInputElement};

use super::BrowserDecoders;
use jms_sandbox_core::weblogic::{Input, InputError};

// The File and Directory Entries API.
#[wasm_bindgen]
extern "C" {
    type Dragged;
    #[wasm_bindgen(method, getter)]
    fn items(this: &Dragged) -> JsValue;

    type DraggedItem;
    #[wasm_bindgen(method, js_name = webkitGetAsEntry)]
    fn entry(this: &DraggedItem) -> Option<FolderEntry>;
    #[wasm_bindgen(method, js_name = getAsFile)]
    fn file(this: &DraggedItem) -> Option<web_sys::File>;

    pub(super) type FolderEntry;
    #[wasm_bindgen(method, getter)]
    fn name(this: &FolderEntry) -> String;
    #[wasm_bindgen(method, getter, js_name = isDirectory)]
    fn is_folder(this: &FolderEntry) -> bool;
    #[wasm_bindgen(method, js_name = createReader)]
    fn reader(this: &FolderEntry) -> FolderReader;
    #[wasm_bindgen(method, js_name = file)]
    fn open(this: &FolderEntry, done: &Function, failed: &Function);

    type FolderReader;
    #[wasm_bindgen(method, js_name = readEntries)]
    fn next_entries(this: &FolderReader, done: &Function, failed: &Function);

    type PickedFile;
    #[wasm_bindgen(method, getter, js_name = webkitRelativePath)]
    fn path(this: &PickedFile) -> String;
}

pub(super) enum ImportItem {
    File(File),
    Folder(FolderEntry),
    /// The folder picker gives every file within, each with its path.
    InFolder(String, File),
    Pasted(String),
}

impl ImportItem {
    /// Must be called during the drop event; after it, the items are gone.
    pub fn dropped(dragged: &DataTransfer) -> Vec<Self> {
        let source = |item: DraggedItem| match item.entry().filter(FolderEntry::is_folder) {
            Some(folder) => Some(Self::Folder(folder)),
            None => item.file().map(|file| Self::File(file.into())),
        };
        Array::from(&dragged.unchecked_ref::<Dragged>().items())
            .iter()
            .filter_map(|item| source(item.unchecked_into()))
            .collect()
    }

    pub fn picked(picker: &HtmlInputElement) -> Vec<Self> {
        let source = |file: JsValue| {
            let (path, file) =
                (file.unchecked_ref::<PickedFile>().path(), file.unchecked_into::<web_sys::File>().into());
            if path.is_empty() { Self::File(file) } else { Self::InFolder(path, file) }
        };
        picker.files().map(|files| Array::from(&files).iter().map(source).collect()).unwrap_or_default()
    }
}

pub(super) async fn read(sources: Vec<ImportItem>) -> Result<Input, InputError> {
    let mut input = Input::new(&BrowserDecoders);
    for source in sources {
        match source {
            ImportItem::Pasted(text) => input.add("pasted", text.into_bytes())?,
            ImportItem::File(file) => {
                let content = bytes(&input, &file.name(), &file).await?;
                input.add(&file.name(), content)?;
            }
            ImportItem::InFolder(path, file) => {
                let (folder, within) = path.split_once('/').unwrap_or(("", &path));
                input.add_folder(folder);
                if Input::wants_file(within) {
                    let content = bytes(&input, &path, &file).await?;
                    input.add_found(&path, content)?;
                }
            }
            ImportItem::Folder(folder) => read_folder(&mut input, folder).await?,
        }
    }
    // A browser hands files over in no order that a person could choose.
    input.merge_by_name();
    Ok(input)
}

async fn read_folder(input: &mut Input, top: FolderEntry) -> Result<(), InputError> {
    let name = top.name();
    input.add_folder(&name);
    let (mut folders, mut seen) = (vec![(name.clone(), top.reader(), 0)], 0);
    while let Some((path, reader, depth)) = folders.pop() {
        let batch = Array::from(&answer(&path, &mut |done, failed| reader.next_entries(&done, &failed)).await?);
        seen += batch.length() as usize;
        if seen > Input::MAX_ENTRIES {
            return Err(Input::too_many_entries(&name));
        } else if batch.length() > 0 {
            // A reader gives its entries in batches, until one is empty.
            folders.push((path.clone(), reader, depth));
        }
        for entry in batch.iter().map(JsCast::unchecked_into::<FolderEntry>) {
            let inner = format!("{path}/{}", entry.name());
            if entry.is_folder() {
                if depth < Input::MAX_DEPTH && Input::wants_folder(&entry.name()) {
                    folders.push((inner, entry.reader(), depth + 1));
                }
            } else if Input::wants_file(&entry.name()) {
                let file = answer(&inner, &mut |done, failed| entry.open(&done, &failed)).await?;
                let content = bytes(input, &inner, &file.unchecked_into::<web_sys::File>().into()).await?;
                input.add_found(&inner, content)?;
            }
        }
    }
    Ok(())
}

async fn answer(path: &str, ask: &mut dyn FnMut(Function, Function)) -> Result<JsValue, InputError> {
    JsFuture::from(Promise::new(&mut |done, failed| ask(done, failed)))
        .await
        .map_err(|_| InputError::new(path, "the browser cannot read it"))
}

async fn bytes(input: &Input, path: &str, file: &File) -> Result<Vec<u8>, InputError> {
    input.check_size(path, file.size())?;
    read_as_bytes(file).await.map_err(|error| InputError::new(path, format!("the browser cannot read it: {error}")))
}
