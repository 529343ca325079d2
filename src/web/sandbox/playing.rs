//! What components ask of the open workspace's `Player`. Nothing destroys a message or a subscription without asking.

use std::cell::Ref;

use super::{Question, Sandbox, real_ms};
use jms_sandbox_core::explain::Recent;
use jms_sandbox_core::explain::journey::Trace;
use jms_sandbox_core::knob::Turn;
use jms_sandbox_core::scenario::{Command, Edit, Scenario};
use jms_sandbox_core::sim::Simulation;
use jms_sandbox_core::sim::history::History;
use jms_sandbox_web::frame::FrameCause;
use jms_sandbox_web::player::{LossWarning, Player, Proposal, Speed};
use jms_sandbox_web::workspace::ChangeError;

/// Real time for following a journey, between two renders.
const TRACE_MS: f64 = 20.0;

impl Sandbox {
    pub(super) fn player(&self) -> Ref<'_, Player> {
        Ref::map(self.workspace(), |workspace| &workspace.player)
    }

    /// The run that an action changes, so the one to work the action out on. `shown` lags behind it while storing.
    pub fn live(&self) -> Ref<'_, Simulation> {
        Ref::map(self.player(), Player::live)
    }

    fn update_player<T>(&self, change: impl FnOnce(&mut Player) -> T) -> T {
        self.update(|workspaces| change(&mut workspaces.open.player))
    }

    /// Has the run stored as it is, and then shown.
    pub(super) fn publish(&self) {
        self.update_player(|player| player.publish(FrameCause::Person));
    }

    /// Whether this tab only watches, which it then says.
    pub fn refuses_change(&self) -> bool {
        let verdict = self.workspace().may_change();
        verdict.map_err(|reason| self.notify(reason)).is_err()
    }

    pub fn is_playing(&self) -> bool {
        self.player().controls().playing
    }

    pub fn play(&self) {
        if !self.refuses_change() {
            self.update_player(|player| player.set_playing(true));
        }
    }

    pub fn pause(&self) {
        self.update_player(|player| player.set_playing(false));
    }

    pub fn play_from(&self, at_ms: u64) {
        if !self.refuses_change() {
            self.update_player(|player| player.play_from(at_ms));
        }
    }

    pub fn hold_at(&self, at_ms: Option<u64>) {
        self.update_player(|player| player.hold_at(at_ms));
    }

    pub fn step(&self) {
        if !self.refuses_change() {
            self.update_player(Player::step);
        }
    }

    pub fn speed(&self) -> Speed {
        self.player().controls().speed
    }

    pub fn set_speed(&self, speed: Speed) {
        self.update_player(|player| player.set_speed(speed));
    }

    pub fn restart(&self) {
        if !self.refuses_change() {
            self.return_to_now();
            self.propose(|_| Some(Proposal::RESTART));
        }
    }

    /// For an outside clock: advances the run, without showing anything yet.
    pub fn drive<T>(&self, advance: impl FnOnce(&mut Simulation) -> T) -> T {
        self.update_player(|player| player.drive(advance))
    }

    /// For an outside clock: shows the run as far as it has been driven.
    pub fn show_driven(&self) {
        self.update_player(|player| player.publish(FrameCause::Time));
    }

    pub fn history(&self) -> Ref<'_, History> {
        Ref::map(self.player(), Player::history)
    }

    pub fn is_in_past(&self) -> bool {
        self.player().is_in_past()
    }

    pub fn seek(&self, at_ms: u64) {
        self.update_player(|player| player.seek(at_ms));
    }

    pub fn step_back(&self) {
        self.update_player(Player::step_back);
    }

    pub fn return_to_now(&self) {
        self.update_player(Player::return_to_now);
    }

    pub fn recent(&self) -> Ref<'_, Recent> {
        Ref::map(self.player(), Player::recent)
    }

    /// Changes whenever a `Trace` must begin again.
    pub fn jumps(&self) -> u64 {
        self.player().jumps()
    }

    /// Works on a trace for a short while. True when it has caught up.
    pub fn pursue(&self, trace: &mut Trace) -> bool {
        let (player, deadline_ms) = (self.player(), real_ms() + TRACE_MS);
        while !trace.pursue(player.history(), player.live()) {
            if real_ms() > deadline_ms {
                return false;
            }
        }
        true
    }

    /// Does now what a script step would. For changes to the scenario, see `edit`.
    pub fn apply(&self, command: Command) -> Result<(), ChangeError> {
        if let Some(owner) = &self.0.owner {
            owner.emit(command);
            return Ok(());
        }
        self.workspace().may_change()?;
        Ok(self.update_player(|player| player.apply(&command))?)
    }

    /// Lets a person's action change the live run, and shows the outcome as soon as it is stored.
    /// In the past, it forks the run. `action` must not call the sandbox.
    pub fn act<T>(&self, action: impl FnOnce(&mut Simulation) -> T) -> T {
        self.update_player(|player| player.act(action))
    }

    /// Makes edits as one undo step. On an error nothing changes.
    pub fn edit(&self, edits: &[Edit]) -> Result<(), ChangeError> {
        self.workspace().may_change()?;
        let proposal = self.player().propose_edit(edits)?;
        self.propose(|_| proposal);
        Ok(())
    }

    /// The commands are left out if the edits have to ask first.
    pub fn turn(&self, Turn { edits, commands, .. }: Turn) -> Result<(), ChangeError> {
        if self.0.owner.is_some() {
            return edits.into_iter().map(Command::Edit).chain(commands).try_for_each(|command| self.apply(command));
        }
        self.edit(&edits)?;
        commands.into_iter().filter(|_| !self.is_asking()).try_for_each(|command| self.apply(command))
    }

    /// Replaces the scenario as one undo step. If that would destroy messages, it asks first and returns at once.
    pub fn revise(&self, scenario: Scenario) {
        self.propose(|player| player.propose_scenario(scenario));
    }

    /// The same, and the run starts again from time 0.
    pub fn begin_anew(&self, scenario: Scenario) {
        if !self.refuses_change() {
            self.return_to_now();
            self.propose(|_| Some(Proposal::begin(scenario)));
        }
    }

    pub fn undo(&self) {
        self.propose(Player::propose_undo);
    }

    pub fn redo(&self) {
        self.propose(Player::propose_redo);
    }

    pub fn can_undo(&self) -> bool {
        self.player().propose_undo().is_some()
    }

    pub fn can_redo(&self) -> bool {
        self.player().propose_redo().is_some()
    }

    fn propose(&self, make: impl FnOnce(&Player) -> Option<Proposal>) {
        let proposal = make(&self.player());
        // An open question was put about the scenario as it stands, as when undo is pressed twice.
        if let Some(proposal) = proposal.filter(|_| !self.is_asking()) {
            self.ask_or_carry_out(proposal);
        }
    }

    fn ask_or_carry_out(&self, proposal: Proposal) {
        if self.refuses_change() {
            return self.answer(false);
        }
        let warning = self.player().warning(&proposal);
        let carry_out = move |sandbox: &Self| sandbox.update(|workspaces| workspaces.open.carry_out(&proposal));
        match warning {
            None => carry_out(self),
            Some(LossWarning { title, text, details, confirm }) => {
                self.ask(Question { title, text, details, confirm: self.action(&confirm, carry_out) });
            }
        }
    }
}
