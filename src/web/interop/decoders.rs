//! Legacy encodings are decoded by the browser, which spares the download their tables.

use web_sys::TextDecoder;

use jms_sandbox_core::document::text::Decoders;

pub(crate) struct BrowserDecoders;

impl Decoders for BrowserDecoders {
    fn name(&self, label: &str) -> Option<String> {
        TextDecoder::new_with_label(label).ok().map(|decoder| decoder.encoding())
    }

    fn decode(&self, name: &str, bytes: &[u8]) -> String {
        let text = TextDecoder::new_with_label(name).and_then(|decoder| decoder.decode_with_u8_array(bytes));
        text.expect("a name is a label, and only a fatal decoder throws")
    }
}
