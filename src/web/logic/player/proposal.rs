//! A change that may destroy messages, and the question to put before it is made.

use std::rc::Rc;

use jms_sandbox_core::scenario::{Command, Scenario};
use jms_sandbox_core::sim::{EditLoss, Simulation};

use super::undo::{EditKind, UndoStep};
use crate::numbers::{amounts, counted};

/// Nothing has happened until `Workspace::carry_out` gets it.
#[derive(Clone)]
pub struct Proposal(pub(super) ProposalKind);

#[derive(Clone)]
pub(super) enum ProposalKind {
    Revise(Rc<Scenario>, EditKind),
    /// An edit of what the script made, which the scenario as written knows nothing of. Undo does not reach it.
    EditRun(Vec<Command>),
    /// Another scenario, from time 0.
    Begin(Rc<Scenario>, EditKind),
    Restart,
}

#[derive(Debug, PartialEq)]
pub struct LossWarning {
    pub title: String,
    pub text: String,
    pub details: Vec<String>,
    /// The label of the button that goes ahead.
    pub confirm: String,
}

impl Proposal {
    /// Back to time 0 with empty stores.
    pub const RESTART: Self = Self(ProposalKind::Restart);

    /// Another scenario as one undo step, with which the run starts again: its first steps, such as backlogs, must run.
    pub fn begin(scenario: Scenario) -> Self {
        Self(ProposalKind::Begin(Rc::new(scenario), EditKind::New))
    }

    pub(super) fn retrace(UndoStep { scenario, restarts }: &UndoStep, kind: EditKind) -> Self {
        Self(if *restarts { ProposalKind::Begin } else { ProposalKind::Revise }(scenario.clone(), kind))
    }

    /// None if it destroys nothing in this run.
    pub(super) fn warning(&self, run: &Simulation) -> Option<LossWarning> {
        let (losses, kind) = match &self.0 {
            ProposalKind::Revise(scenario, kind) => (run.losses(scenario.clone()), Some(*kind)),
            ProposalKind::EditRun(commands) => {
                (run.losses_of(|trial| drop(commands.iter().try_for_each(|command| trial.apply(command)))), None)
            }
            ProposalKind::Begin(..) | ProposalKind::Restart => return restart_warning(run),
        };
        (!losses.is_empty()).then(|| edit_warning(&losses, kind))
    }
}

fn restart_warning(run: &Simulation) -> Option<LossWarning> {
    let ledger = run.engine().ledger();
    let held = ledger.waiting + ledger.in_flight + ledger.stranded;
    let by_hand = Some(run.steps_by_hand().len() as u64).filter(|&count| count > 0).map(|count| counted(count, "step"));
    (held > 0).then(|| LossWarning {
        title: "Restart from the beginning?".into(),
        text: format!(
            "The clock goes back to 0 and the stores are emptied, which deletes {}.",
            counted(held, "message")
        ),
        details: Vec::from_iter(
            by_hand.map(|steps| {
                format!("Links, sweeps and reports will no longer repeat the {steps} that you did by hand.")
            }),
        ),
        confirm: "Restart".into(),
    })
}

/// Without a `kind`, it cannot be undone.
fn edit_warning(losses: &[EditLoss], kind: Option<EditKind>) -> LossWarning {
    let lost = |messages, subscriptions: usize| {
        amounts([(messages, "message"), (subscriptions as u64, "durable subscription")])
    };
    let all = lost(losses.iter().map(|it| it.messages).sum(), losses.iter().map(|it| it.subscriptions.len()).sum());
    let removes = "removes or replaces the place where they are kept";
    let back = "brings back what queues and durable subscriptions held, until you reload or restart.";
    let text = match kind {
        _ if losses.iter().any(|it| it.is_deferred) => "A consumer that is away will replace its durable subscription \
            when it next connects (SUB-8). These go then, with whatever arrives meanwhile, and after that Undo cannot bring them back."
            .to_owned(),
        Some(EditKind::New) => format!("This change {removes}. Undo {back}"),
        Some(EditKind::Undo) => format!("Undoing the change {removes}. Redo {back}"),
        Some(EditKind::Redo) => format!("Redoing the change {removes}. Undo {back}"),
        None => format!("This change {removes}, and cannot be undone."),
    };
    let details = losses.iter().map(|EditLoss { destination, messages, subscriptions, .. }| {
        let names = if subscriptions.is_empty() { String::new() } else { format!(" ({})", subscriptions.join(", ")) };
        format!("{destination}: {}{names}", lost(*messages, subscriptions.len()))
    });
    LossWarning { title: format!("Delete {all}?"), text, details: details.collect(), confirm: format!("Delete {all}") }
}
