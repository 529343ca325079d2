//! The choice of how fast simulated time passes.

use yew::prelude::*;

use super::{Choice, Select};
use jms_sandbox_web::player::Speed;

const FACTORS: [f64; 9] = [0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 100.0];
const MAX: &str = "max";

pub(crate) fn speed_select(speed: Speed, onchange: &Callback<Speed>) -> Html {
    let factors = FACTORS.iter().map(|factor| Choice::worded(factor.to_string(), format!("{factor}×")));
    let choices: Vec<_> = factors.chain([Choice::worded(MAX, "Max")]).collect();
    let value = if let Speed::Times(factor) = speed { factor.to_string() } else { MAX.to_owned() };
    let onchange = onchange.reform(|picked: String| picked.parse().map_or(Speed::Max, Speed::Times));
    html! { <Select label="Speed" {choices} {value} {onchange} /> }
}
