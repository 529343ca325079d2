//! How load shows: how busy a consumer is, a client's stack of instances, and the age of a member's oldest message.

use yew::prelude::*;

use super::client::LINE;
use super::parts::{Remark, ToneClass, icon, label, label_before, on_click, on_key, plate, px, remark};
use super::{CardSource, StageAction};
use crate::stage::layout::Rect;
use crate::stage::text::{Face, count};
use crate::widgets::Glyph;
use jms_sandbox_core::domain::catalog::client as attr;
use jms_sandbox_core::domain::{Attributes, Kind, MemberId};
use jms_sandbox_core::engine::{AppId, Statistics};
use jms_sandbox_core::plural::{duration, rounded};
use jms_sandbox_core::sim::{ClientStatus, ClientView, InstanceView};

const MOST_INSTANCES: usize = 12;
pub(super) const GAUGE_ROW: f64 = 17.0;

/// The class of a box that is a hot spot.
pub(super) fn heat(tone: ToneClass) -> Option<&'static str> {
    match tone {
        "warn" => Some("is-warm"),
        "danger" => Some("is-hot"),
        _ => None,
    }
}

/// A consumer's share of time at work in the last few seconds.
#[derive(Debug, PartialEq)]
pub(super) struct Busy {
    pub percent: u64,
    pub remark: Remark,
}

impl Busy {
    /// None for a client whose work takes no time.
    pub fn read(source: &CardSource, client: &ClientView, values: &Attributes) -> Option<Self> {
        (client.kind != Kind::Producer && values.durations_ms(&attr::WORK).iter().any(|&work_ms| work_ms > 0))
            .then_some(())?;
        let percent = (source.simulation.recent_utilization(client.app).unwrap_or(0.0) * 100.0).round() as u64;
        let tone = match percent {
            95.. => "danger",
            80.. => "warn",
            _ => "accent",
        };
        let slowed =
            if client.slowdown == 1.0 { String::new() } else { format!(" · {}× slower", rounded(client.slowdown)) };
        Some(Self { percent, remark: remark(tone, format!("{percent}% busy{slowed}")) })
    }

    pub fn view(&self, place: Rect) -> Html {
        html! {
            <g class={classes!("stage-chip", "busy", self.remark.tone)} data-busy-percent={self.percent.to_string()}>
                { plate("", place) }
                { plate("gauge", Rect { width: place.width * self.percent as f64 / 100.0, ..place }) }
                { label(Face::Strong, "", (place.x + 5.0, place.y + 11.0), place.width - 8.0, &self.remark.text) }
            </g>
        }
    }
}

/// The instances of a client that has several (LOAD-7).
#[derive(Debug, PartialEq)]
pub(super) struct Stack {
    pub count: usize,
    /// The first few, while it is open.
    listed: Vec<InstanceView>,
}

impl Stack {
    pub fn read(source: &CardSource, app: AppId, values: &Attributes, is_open: bool) -> Option<Self> {
        let count = Some(values.amount(&attr::INSTANCES) as usize).filter(|&count| count > 1)?;
        let listed = if is_open {
            source.simulation.instances(app).into_iter().take(MOST_INSTANCES).collect()
        } else {
            Vec::new()
        };
        Some(Self { count, listed })
    }

    fn unlisted(&self) -> Option<usize> {
        self.count.checked_sub(self.listed.len()).filter(|&count| count > 0 && !self.listed.is_empty())
    }

    pub fn list_height(&self) -> f64 {
        (self.listed.len() + usize::from(self.unlisted().is_some())) as f64 * LINE
    }

    pub fn switch_width(&self) -> f64 {
        Face::Strong.width(&format!("×{}", self.count)) + 22.0
    }

    /// It ends at `right`.
    pub fn switch(&self, app: AppId, name: &str, right: f64, act: &Callback<StageAction>) -> Html {
        let (is_open, width) = (!self.listed.is_empty(), self.switch_width());
        let action = StageAction::OpenStack(app, !is_open);
        html! {
            <g class="fold-switch" role="button" tabindex="0" aria-expanded={is_open.to_string()} onclick={on_click(act, action.clone())} onkeydown={on_key(act, action)}>
                <title>{ format!("The {} instances of {name}", self.count) }</title>
                { plate("", Rect { x: right - width, y: 3.0, width, height: 19.0 }) }
                { label(Face::Strong, "accent", (right - width + 4.0, 17.0), f64::MAX, &format!("×{}", self.count)) }
                { icon(if is_open { Glyph::ChevronDown } else { Glyph::ChevronRight }, right - 17.0, 6.0) }
            </g>
        }
    }

    /// `above` is the baseline of the line before it.
    pub fn list(&self, (left, right): (f64, f64), above: f64) -> Html {
        let level = |index: usize| above + (index + 1) as f64 * LINE;
        let row = |(index, instance): (usize, &InstanceView)| {
            let (tone, state) = match instance.status {
                ClientStatus::Running if instance.is_working => ("ok", "working"),
                ClientStatus::Running => ("neutral", "running"),
                ClientStatus::Suspended => ("warn", "suspended"),
                ClientStatus::Blocked => ("warn", "blocked"),
                ClientStatus::Connecting | ClientStatus::Retrying => ("warn", "connecting"),
                ClientStatus::Failing | ClientStatus::Failed => ("danger", "failing"),
                ClientStatus::NotStarted
                | ClientStatus::Stopped
                | ClientStatus::Undeployed
                | ClientStatus::Finished => ("neutral", "not running"),
            };
            html! {
                <g data-instance={(index + 1).to_string()}>
                    <circle class={classes!("lamp", tone)} cx={px(left + 3.0)} cy={px(level(index) - 4.0)} r="2" />
                    { label(Face::Fine, tone, (left + 11.0, level(index)), f64::MAX, &format!("#{} {state}", index + 1)) }
                    { label_before(Face::Fine, "plain", (right, level(index)), &count(instance.messages)) }
                </g>
            }
        };
        html! {
            <g>
                { for self.listed.iter().enumerate().map(row) }
                if let Some(more) = self.unlisted() { { label(Face::Fine, "soft", (left + 11.0, level(self.listed.len())), f64::MAX, &format!("and {more} more")) } }
            </g>
        }
    }
}

/// In whole seconds, from the first. It warns only where consumers are there and fall behind.
pub(super) fn oldest(source: &CardSource, id: MemberId, statistics: &Statistics) -> Option<Remark> {
    let held = Some(statistics.current.messages + statistics.pending.messages).filter(|&held| held > 0)?;
    let seconds = Some(source.simulation.engine().oldest_ms(id)? / 1000).filter(|&seconds| seconds > 0)?;
    let tone = match seconds {
        _ if !(1..held).contains(&statistics.consumers) => "neutral",
        10.. => "danger",
        2.. => "warn",
        _ => "neutral",
    };
    Some(remark(tone, duration(seconds as f64 * 1000.0)))
}

/// The pill ends at `right`, and says less where `room` is short. Gives its width too.
pub(super) fn oldest_view(age: &Remark, right: f64, room: f64) -> (Html, f64) {
    let text = Some(format!("oldest {}", age.text)).filter(|text| Face::Strong.width(text) + 12.0 <= room);
    let inset = if text.is_some() { 6.0 } else { 19.0 };
    let coarse = || age.text.split(' ').take(2).collect::<Vec<_>>().join(" ");
    let text =
        text.unwrap_or_else(|| if Face::Strong.width(&age.text) + 25.0 <= room { age.text.clone() } else { coarse() });
    let width = Face::Strong.width(&text) + inset + 6.0;
    let view = html! {
        <g class={classes!("stage-chip", "age", age.tone)} data-oldest={age.text.clone()}>
            { plate("", Rect { x: right - width, y: 4.0, width, height: 15.0 }) }
            if inset > 6.0 { { icon(Glyph::Clock, right - width + 3.0, 4.5) } }
            { label(Face::Strong, "", (right - width + inset, 15.5), f64::MAX, &text) }
        </g>
    };
    (view, width)
}
