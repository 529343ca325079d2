//! The engine's events in plain words, for the log.

use jms_sandbox_core::domain::{MemberId, Severity};
use jms_sandbox_core::engine::{EventKind, Fate, MessageCopy, Origin, Repeat, ReturnCause};
use jms_sandbox_core::sim::Simulation;

pub struct LogbookLine {
    /// None for an ordinary message event.
    pub severity: Option<Severity>,
    pub source: String,
    pub code: Option<&'static str>,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LogChannel {
    /// What a server's or an application's own log would hold.
    Log,
    Messages,
}

/// None for the events that `line` has no words for.
pub fn channel(kind: &EventKind) -> Option<LogChannel> {
    use EventKind::*;
    match kind {
        Log(_) | SendFailed { .. } => Some(LogChannel::Log),
        Arrived { origin, .. } => came_from(*origin).map(|_| LogChannel::Messages),
        Returned { cause: ReturnCause::Unseen, .. } | Removed { fate: Fate::HandedOn, .. } => None,
        Sent { .. } | SendBlocked { .. } | Delivered { .. } | Returned { .. } | Removed { .. } => {
            Some(LogChannel::Messages)
        }
        _ => None,
    }
}

pub fn line(shown: &Simulation, kind: &EventKind) -> Option<LogbookLine> {
    let name = |member: MemberId| shown.engine().topology().members[member].name.to_string();
    let client = |app| shown.client_name(app).to_string();
    let (source, text) = match kind {
        EventKind::Log(log) => {
            return Some(LogbookLine {
                severity: Some(log.severity),
                source: log.source.to_string(),
                code: log.code,
                text: log.text.clone(),
            });
        }
        EventKind::SendFailed { app, error, .. } => {
            let (code, text) =
                (Some(error.rule.id()).filter(|rule| !rule.is_empty()), format!("A send failed: {error}"));
            return Some(LogbookLine { severity: Some(Severity::Error), source: client(*app), code, text });
        }
        EventKind::Sent { app, member, message, in_transaction, .. } => {
            let mode = if message.is_persistent() { "persistent" } else { "non-persistent" };
            let held = if *in_transaction { ", in a transaction" } else { "" };
            (client(*app), format!("Sent {} ({mode}) to {}{held}.", message.id, name(*member)))
        }
        EventKind::SendBlocked { app, member, message, .. } => {
            (client(*app), format!("{message} waits for quota on {}.", name(*member)))
        }
        EventKind::Arrived { member, message, origin } => {
            let (how, from) = came_from(*origin)?;
            (name(*member), format!("{} {how} {}.", message.id, name(from)))
        }
        EventKind::Delivered { copy: MessageCopy { member, message, .. }, app, .. } => {
            let again = if message.delivery_count > 1 {
                format!(" (delivery {})", message.delivery_count)
            } else {
                String::new()
            };
            (client(*app), format!("Received {} from {}{again}.", message.id, name(*member)))
        }
        EventKind::Returned { copy, cause, delay_ms, .. } => {
            let hidden = if *delay_ms > 0 { format!(" It is hidden for {delay_ms} ms.") } else { String::new() };
            (
                name(copy.member),
                format!("{} came back: {}.{hidden}", copy.message.id, Repeat::Returned(*cause).reason().0),
            )
        }
        EventKind::Removed { copy, fate: Fate::Acknowledged(Some(app)) } => {
            (client(*app), format!("Acknowledged {}.", copy.message.id))
        }
        EventKind::Removed { copy, fate } => {
            (name(copy.member), format!("{} {}.", copy.message.id, ending(*fate, name)?))
        }
        _ => return None,
    };
    Some(LogbookLine { severity: None, source, code: None, text })
}

fn came_from(origin: Origin) -> Option<(&'static str, MemberId)> {
    match origin {
        Origin::Replica(from) => Some(("was copied here from", from)),
        Origin::ForwardDelay(from) | Origin::StoreAndForward(from) => Some(("was forwarded here from", from)),
        Origin::Move(from) => Some(("was moved here from", from)),
        Origin::Send | Origin::Commit | Origin::Assembly | Origin::ErrorMove(_) => None,
    }
}

fn ending(fate: Fate, name: impl Fn(MemberId) -> String) -> Option<String> {
    Some(match fate {
        Fate::Acknowledged(_) => "was acknowledged".into(),
        Fate::HandedOn => return None,
        Fate::DeadLettered(Some(to)) => format!("ran out of redeliveries and moved to {}", name(to)),
        Fate::DeadLettered(None) => "ran out of redeliveries and was deleted".into(),
        Fate::Expired(Some(to)) => format!("expired and moved to {}", name(to)),
        Fate::Expired(None) => "expired".into(),
        Fate::RolledBack => "was rolled back before it arrived".into(),
        Fate::Lost(loss) => format!("was lost: {}", loss.reason().0),
    })
}
