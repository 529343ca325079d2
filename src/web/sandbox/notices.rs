//! What the sandbox tells and asks the person at the page. `overlay` draws it.

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::Callback;

use super::Sandbox;

const MOST_NOTICES: usize = 3;
/// A notice stays for this long, and a little longer for each letter.
const NOTICE_MS: u32 = 4000;
const LETTER_MS: u32 = 40;

#[derive(Clone, PartialEq)]
pub(crate) struct NoticeAction {
    pub label: String,
    pub run: Callback<()>,
}

#[derive(Clone, PartialEq)]
pub(super) struct ShownNotice {
    pub number: u64,
    pub text: String,
    /// A warning stays until it is dismissed.
    pub is_warning: bool,
    pub action: Option<NoticeAction>,
}

/// Asked before something is destroyed. Time stands still until it is answered.
#[derive(Clone, PartialEq)]
pub(crate) struct Question {
    pub title: String,
    pub text: String,
    pub details: Vec<String>,
    pub confirm: NoticeAction,
}

#[derive(Default)]
pub(super) struct Notices {
    pub shown: Vec<ShownNotice>,
    pub question: Option<Question>,
    count: u64,
}

impl Sandbox {
    /// Shows a short notice that goes away by itself.
    pub fn notify(&self, text: impl ToString) {
        self.notify_of(text.to_string());
    }

    fn notify_of(&self, text: String) {
        let lasts_ms = NOTICE_MS + LETTER_MS * text.len().min(300) as u32;
        let (sandbox, number) = (self.clone(), self.add_notice(text, false, None));
        Timeout::new(lasts_ms, move || sandbox.dismiss(number)).forget();
    }

    /// Shows a notice that stays until it is dismissed.
    pub fn warn(&self, text: impl Into<String>, action: Option<NoticeAction>) {
        self.add_notice(text.into(), true, action);
    }

    pub fn ask(&self, question: Question) {
        self.change_notices(|notices| notices.question = Some(question));
    }

    pub fn action(&self, label: &str, run: impl Fn(&Self) + 'static) -> NoticeAction {
        // The sandbox holds its notices, so they must not hold it.
        let state = Rc::downgrade(&self.0);
        NoticeAction {
            label: label.into(),
            run: Callback::from(move |()| state.upgrade().map(Self).iter().for_each(&run)),
        }
    }

    pub fn is_asking(&self) -> bool {
        self.0.notices.borrow().question.is_some()
    }

    pub(super) fn answer(&self, confirmed: bool) {
        match self.change_notices(|notices| notices.question.take()) {
            Some(question) if confirmed => question.confirm.run.emit(()),
            // A form that shows the refused value goes back to the model's.
            _ => self.0.model_changed.emit(()),
        }
    }

    pub(super) fn dismiss(&self, number: u64) {
        self.change_notices(|notices| notices.shown.retain(|notice| notice.number != number));
    }

    pub(super) fn dismiss_passing_notices(&self) {
        self.change_notices(|notices| notices.shown.retain(|notice| notice.is_warning));
    }

    pub(super) fn clear_notices(&self) {
        self.change_notices(|notices| (notices.shown, notices.question) = (Vec::new(), None));
    }

    fn add_notice(&self, text: String, is_warning: bool, action: Option<NoticeAction>) -> u64 {
        self.change_notices(|notices| {
            notices.count += 1;
            notices.shown.retain(|notice| notice.text != text);
            if notices.shown.len() >= MOST_NOTICES {
                let oldest = notices.shown.iter().position(|notice| !notice.is_warning);
                notices.shown.remove(oldest.unwrap_or(0));
            }
            notices.shown.push(ShownNotice { number: notices.count, text, is_warning, action });
            notices.count
        })
    }

    pub(super) fn change_notices<T>(&self, change: impl FnOnce(&mut Notices) -> T) -> T {
        let outcome = change(&mut self.0.notices.borrow_mut());
        self.0.notices_changed.emit(());
        outcome
    }
}
