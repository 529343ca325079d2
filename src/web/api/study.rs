//! `jmsSandbox.sweep`, `rehearse`, `compare` and `html`: what the commands of those names and `--html` give.

use js_sys::{Array, Function, Reflect, TypeError};
use wasm_bindgen::prelude::*;

use super::{JsResult, plain, refused, scenario, set, thrown};
use jms_sandbox::{Harm, Rehearsal, RehearsalOptions, Sweep, SweepResults};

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
    let (mut progress, all) = (Progress::of(options)?, sweep.run_count());
    let results = sweep.run(&mut |done| progress.tell(done, all));
    progress.told.map(|()| results)
}

/// The caller's `onProgress`, which is not called again once it has thrown.
struct Progress {
    listener: Option<Function>,
    told: Result<(), JsValue>,
}

impl Progress {
    fn of(options: &JsValue) -> Result<Self, TypeError> {
        let listener = option(options, "onProgress").map(JsCast::dyn_into::<Function>).transpose();
        Ok(Self { listener: listener.map_err(|_| TypeError::new("onProgress takes a function"))?, told: Ok(()) })
    }

    fn tell(&mut self, done: u64, all: u64) {
        if let Some(listener) = self.listener.as_ref().filter(|_| self.told.is_ok()) {
            self.told = listener.call2(&JsValue::UNDEFINED, &(done as f64).into(), &(all as f64).into()).map(drop);
        }
    }
}

fn flag(options: &JsValue, name: &str) -> Result<Option<bool>, TypeError> {
    let read = |value: JsValue| value.as_bool().ok_or_else(|| TypeError::new(&format!("{name} takes true or false")));
    option(options, name).map(read).transpose()
}

/// None without a repair, and empty for its usual aim.
fn harms_to_remove(options: &JsValue) -> Result<Option<Vec<Harm>>, TypeError> {
    let Some(repair) = option(options, "repair") else { return Ok(None) };
    if let Some(is_wanted) = repair.as_bool() {
        return Ok(is_wanted.then(Vec::new));
    }
    let harms =
        repair.dyn_ref::<Array>().and_then(|list| list.iter().map(|name| name.as_string()?.parse().ok()).collect());
    let wrong = || TypeError::new(&format!("repair takes true, or a list of harms: {}", Harm::NAMES.join(", ")));
    harms.map(Some).ok_or_else(wrong)
}

pub(super) fn rehearse(text: JsValue, options: JsValue) -> JsResult {
    let (scenario, mut progress) = (scenario(&text, "rehearse")?, Progress::of(&options)?);
    let [pairs, witnesses, junit] = ["pairs", "witnesses", "junit"].map(|name| flag(&options, name));
    let (pairs, witnesses, junit) = (pairs?.unwrap_or(false), witnesses?.unwrap_or(true), junit?.unwrap_or(false));
    let (repair, site) = (harms_to_remove(&options)?, option(&options, "site").map(|site| address(&site)).transpose()?);
    let rehearsal = Rehearsal::new(&scenario, RehearsalOptions { pairs, threads: None }).map_err(thrown)?;
    let all = rehearsal.fault_count() as u64;
    let mut results = rehearsal.run(&mut |done| progress.tell(done as u64, all));
    progress.told?;
    if witnesses {
        results.shrink_witnesses(&mut |_, _| {});
    }
    if let Some(harms) = repair {
        results.repair(&harms, &mut || {});
    }
    let answer = plain(&results)?;
    site.inspect(|site| set(&answer, "html", results.to_html(site)));
    if junit {
        set(&answer, "junit", results.to_junit());
    }
    Ok(answer)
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
