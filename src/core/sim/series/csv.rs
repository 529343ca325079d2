//! A chart's data for a spreadsheet.

use super::{Axis, Chart};

impl Chart {
    /// RFC 4180, after a byte-order mark, without which Excel garbles names that are not ASCII.
    pub fn to_csv(&self) -> String {
        let (head, labels): (_, Vec<_>) = match &self.axis {
            Axis::TimesMs(times) => ("Time (ms)", times.iter().map(u64::to_string).collect()),
            Axis::UpToMs(ends) => ("Up to (ms)", ends.iter().map(u64::to_string).collect()),
            Axis::Names(head, names) => (*head, names.iter().map(|name| csv_text(name)).collect()),
        };
        let mut csv = format!("\u{feff}{}", csv_text(head));
        csv.extend(self.columns.iter().map(|column| format!(",{}", csv_text(&column.name))));
        for (row, label) in labels.iter().enumerate() {
            csv += "\r\n";
            csv += label;
            for column in &self.columns {
                csv.push(',');
                csv.extend(column.values[row].map(|value| ((value * 1000.0).round() / 1000.0).to_string()));
            }
        }
        csv + "\r\n"
    }
}

/// Quotes do not stop a spreadsheet from reading `=…` as a formula or `007` as a number. An apostrophe does.
pub fn csv_text(text: &str) -> String {
    let guard = if text.starts_with(char::is_alphabetic) { "" } else { "'" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}
