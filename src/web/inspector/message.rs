//! One message in full: its body, typed properties, headers and journey.

use yew::prelude::*;

use super::journey::{Journey, Waiting, use_trace};
use super::monitor::{block, fact};
use crate::widgets::{counted, seconds};
use jms_sandbox_core::jms::{Body, Message, MessageId, Value};

const BODY_CHARS: usize = 4000;

#[derive(PartialEq, Properties)]
pub(super) struct MessageProps {
    pub id: MessageId,
    /// As it was picked. Otherwise its journey tells.
    pub message: Option<Message>,
}

#[component]
pub(super) fn MessageDetails(MessageProps { id, message }: &MessageProps) -> Html {
    let (trace, is_complete) = use_trace(*id);
    let trace = trace.borrow();
    let (journey, missing_until_ms) = (&trace.journey, trace.missing_until_ms);
    html! {
        <>
            if !journey.is_over() { <Waiting message={*id} sources={journey.sources} /> }
            {block("Journey", html! { <Journey hops={journey.hops.clone()} {missing_until_ms} {is_complete} /> })}
            {message.as_ref().or(journey.message.as_ref()).map(contents)}
        </>
    }
}

fn contents(message: &Message) -> Html {
    let content = &message.content;
    let texts = [
        ("JMSCorrelationID", &content.correlation_id),
        ("JMSReplyTo", &content.reply_to),
        ("JMSType", &content.jms_type),
        ("JMSXUserID", &content.user_id),
        ("JMS_BEA_UnitOfOrder", &content.unit_of_order),
    ];
    let headers = html! {
        <dl class="facts">
            {fact("JMSMessageID", message.id.to_string())}
            {fact("JMSDeliveryMode", if message.is_persistent() { "Persistent" } else { "Non-Persistent" })}
            {fact("JMSPriority", message.priority.to_string())}
            {fact("JMSTimestamp", seconds(message.timestamp_ms))}
            {fact("JMSExpiration", if message.expiration_ms == 0 { "never".to_owned() } else { seconds(message.expiration_ms) })}
            if message.delivery_time_ms > message.timestamp_ms { {fact("JMSDeliveryTime", seconds(message.delivery_time_ms))} }
            {fact("JMSXDeliveryCount", message.delivery_count.to_string())}
            if message.redelivery_limit >= 0 { {fact("Redelivery limit", message.redelivery_limit.to_string())} }
            {for texts.into_iter().filter_map(|(name, text)| Some(fact(name, text.as_deref()?.to_owned())))}
            {fact("Size", format!("{}, {}", counted(message.size_bytes.into(), "byte"), content.body.kind_name()))}
        </dl>
    };
    let beginning = if let Body::Padded(padded) = &content.body { Some(padded.beginning(BODY_CHARS)) } else { None };
    let body = match beginning.as_ref().unwrap_or(&content.body) {
        Body::None => None,
        Body::Map(entries) => Some(typed_values(entries.iter().map(|(name, value)| (name.to_string(), value)))),
        Body::Stream(values) => {
            Some(typed_values(values.iter().enumerate().map(|(index, value)| ((index + 1).to_string(), value))))
        }
        Body::Text(text) | Body::Object(text) => {
            let cut = text.char_indices().nth(BODY_CHARS).map(|(at, _)| format!("{}…", &text[..at]));
            Some(html! { <pre class="body">{cut.unwrap_or_else(|| text.to_string())}</pre> })
        }
        other => Some(html! { <pre class="body">{other.preview(BODY_CHARS)}</pre> }),
    };
    html! {
        <>
            if let Some(body) = body { {block("Body", body)} }
            if !content.properties.is_empty() {
                {block("Properties", typed_values(content.properties.iter().map(|(name, value)| (name.to_string(), value))))}
            }
            {block("Headers", headers)}
        </>
    }
}

fn typed_values<'a>(values: impl Iterator<Item = (String, &'a Value)>) -> Html {
    html! {
        <table class="table values">
            <tbody>
                for (name, value) in values {
                    <tr>
                        <th scope="row">{name}</th>
                        <td class="muted">{value.value_type().java_name()}</td>
                        <td class="mono number">{value.to_string().chars().take(BODY_CHARS).collect::<String>()}</td>
                    </tr>
                }
            </tbody>
        </table>
    }
}
