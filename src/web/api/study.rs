//! `jmsSandbox.sweep`, `compare` and `html`: what the commands of those names and `--html` give.

use js_sys::{Array, Function, Reflect, TypeError};
use wasm_bindgen::prelude::*;

use super::{JsResult, plain, refused, scenario, set, thrown};
use jms_sandbox::{Sweep, SweepResults};

fn option(options: &JsValue, name: &str) -> Option<JsValue> {
    Reflect::get(options, &name.into()).ok().filter(|value| !value.is_undefined())
}

fn run_sweep(text: &JsValue, options: &JsValue) -> Result<SweepResults, JsValue> {
    let scenario = scenario(text, "sweep")?;
    let vary = option(options, "vary").filter(Array::is_array).map(|list| Array::from(&list));
    let vary = vary
        .filter(|list| list.length() > 0)
        .and_then(|list| list.iter().map(|text| text.as_string()).collect::<Option<Vec<_>>>());
    let vary = vary.ok_or_else(|| TypeError::new("sweep takes { vary: ['KIND/NAME/KEY=V1,V2'] }"))?;
    let seeds = option(options, "seeds")
        .map_or(Some(Sweep::DEFAULT_SEEDS as f64), |seeds| seeds.as_f64())
        .filter(|seeds| seeds.fract() == 0.0);
    let sweep = Sweep::new(&scenario, &vary, seeds.ok_or_else(|| TypeError::new("seeds takes a whole number"))? as u64)
        .map_err(refused)?;
    let listener = option(options, "onProgress").map(JsCast::dyn_into::<Function>).transpose();
    let (listener, all) =
        (listener.map_err(|_| TypeError::new("onProgress takes a function"))?, JsValue::from(sweep.run_count() as f64));
    let mut told = Ok(());
    let results = sweep.run(&mut |done| {
        if let Some(listener) = listener.as_ref().filter(|_| told.is_ok()) {
            told = listener.call2(&JsValue::UNDEFINED, &(done as f64).into(), &all).map(drop);
        }
    });
    told.map(|()| results)
}

pub(super) fn sweep(text: JsValue, options: JsValue) -> JsResult {
    let results = run_sweep(&text, &options)?;
    let answer = plain(&results)?;
    if let Some(site) = option(&options, "site") {
        set(&answer, "html", results.to_html(&address(&site)?));
    }
    Ok(answer)
}

pub(super) fn compare(text: JsValue) -> JsResult {
    plain(&scenario(&text, "compare")?.compare().map_err(thrown)?)
}

pub(super) fn html(text: JsValue, options: JsValue) -> JsResult {
    let (scenario, site) = (scenario(&text, "html")?, address(&option(&options, "site").unwrap_or_default())?);
    Ok(scenario.run().map_err(thrown)?.to_html(&site).into())
}

fn address(site: &JsValue) -> Result<String, TypeError> {
    let site = site
        .as_string()
        .filter(|site| ["http://", "https://"].iter().any(|scheme| site.starts_with(scheme)) && !site.contains('#'));
    site.ok_or_else(|| {
        TypeError::new("site takes the page's address, which begins with http:// or https:// and has no #")
    })
}
