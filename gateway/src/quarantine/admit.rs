//! Lets in the objects of a push, if any of its refs may come in and no limit is passed.
//!
//! This is the path that a fleet of agents is measured by. It opens the repository once, starts one
//! git, and leaves the threads that serve requests twice.

use std::io::{BufReader, Seek};

use git2::Repository;
use holdbay_reviewer::text::safe_lines;

use super::base::Base;
use super::incoming::Incoming;
use super::inspect::Inspector;
use super::refusal::Refusal;
use super::request::Command;
use super::storage::TaskStorage;
use super::vet::{self, Ruling, Tip};
use super::{pack, title};
use crate::git::{Input, Output};
use crate::limits::{Deadline, Spooled};
use crate::{Agent, Error, ErrorKind, Gateway, Result, blocking};

/// A push whose refs have been ruled on.
pub(super) struct Admitted {
    pub(super) repository: Repository,
    pub(super) rulings: Vec<Ruling>,
    /// The tips that were let in, each with its title.
    pub(super) tips: Vec<(Tip, String)>,
    /// What git had to say.
    pub(super) complaints: String,
}

/// All that a push's steps need, in a form that can move between threads.
struct Intake {
    gateway: Gateway,
    agent: Agent,
    storage: TaskStorage,
    is_atomic: bool,
    deadline: Deadline,
    push: Admitted,
}

impl Gateway {
    /// The caller holds the task's lock. `pack` is an error if it was over a limit as it arrived.
    pub(super) async fn admit(
        &self,
        agent: &Agent,
        commands: Vec<Command>,
        is_atomic: bool,
        pack: Result<Spooled>,
    ) -> Result<Admitted> {
        let _slot = self.0.allowances.slot_for_push(agent.client()).await?;
        let deadline = Deadline::from_now(self.limits());
        let (gateway, agent) = (self.clone(), agent.clone());
        let (mut intake, prepared) = blocking(move || {
            let mut intake = Intake::begin(gateway, agent, commands, is_atomic, deadline)?;
            let prepared = intake.attempt(|intake| intake.prepare(pack?))?;
            Ok((intake, prepared))
        })
        .await?;
        let Some((incoming, Spooled { content, room })) = prepared else { return Ok(intake.push) };

        let unpacked = incoming.unpack(&self.0.git, content, self.limits(), &deadline).await;
        drop(room);
        blocking(move || {
            intake.attempt(|intake| intake.take_in(incoming, &unpacked?))?;
            Ok(intake.push)
        })
        .await
    }
}

impl Intake {
    fn begin(
        gateway: Gateway,
        agent: Agent,
        commands: Vec<Command>,
        is_atomic: bool,
        deadline: Deadline,
    ) -> Result<Self> {
        let storage = gateway.storage_of(&agent);
        storage.sweep()?;
        let repository = storage.open()?;
        let mut rulings =
            vet::vet_commands(&repository, &agent.task().base, gateway.limits(), commands)?;
        if is_atomic {
            vet::enforce_atomic(&mut rulings);
        }
        let push = Admitted { repository, rulings, tips: Vec::new(), complaints: String::new() };
        Ok(Self { gateway, agent, storage, is_atomic, deadline, push })
    }

    /// Takes a step, unless every ref is refused. If the pack is at fault, every ref then is.
    fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.push.rulings.iter().all(|ruling| ruling.tip().is_none()) {
            return Ok(None);
        }
        let refusal = match step(self) {
            Ok(outcome) => return Ok(Some(outcome)),
            Err(error) => match error.kind() {
                ErrorKind::TooLarge => Refusal::over_limit(&error),
                ErrorKind::Invalid => Refusal::BadObjects { reason: error.to_string() },
                _ => return Err(error),
            },
        };
        self.push.rulings.iter_mut().for_each(|ruling| ruling.refuse(refusal.clone()));
        Ok(None)
    }

    fn prepare(&self, mut pack: Spooled) -> Result<(Incoming, Spooled)> {
        let (limits, deadline) = (self.gateway.limits(), &self.deadline);
        let contents = match &mut pack.content {
            Input::Bytes(bytes) => pack::measure(bytes.as_slice(), limits, deadline)?,
            Input::File(file) => {
                let contents = pack::measure(BufReader::new(&*file), limits, deadline)?;
                file.rewind()?;
                contents
            }
        };
        Ok((Incoming::create(&self.storage, contents)?, pack))
    }

    fn take_in(&mut self, incoming: Incoming, unpacked: &Output) -> Result<()> {
        let Admitted { repository, rulings, tips, complaints } = &mut self.push;
        complaints.extend(safe_lines(&unpacked.stderr).lines().flat_map(|line| [line, "\n"]));
        if !unpacked.succeeded {
            return Err(Error::invalid("they fail its checks"));
        }
        let (gateway, task) = (&self.gateway, self.agent.task());
        let room = gateway.reserve_room(task, incoming.size())?;

        let base = Base::new(repository, &task.base, gateway.mirror(&task.repo_folder))?;
        let shapes = &gateway.0.known_shapes;
        let mut inspector =
            Inspector::new(repository, &base, gateway.limits(), &self.deadline, shapes);
        let objects = inspector.check_objects(incoming.lend_to(repository)?)?;
        vet::vet_tips(repository, &base, rulings)?;
        if self.is_atomic {
            vet::enforce_atomic(rulings);
        }
        let mut titled = Vec::new();
        for tip in rulings.iter().filter_map(Ruling::tip) {
            inspector.check_branch(tip.commit)?;
            titled.push((tip.clone(), title::of(repository, base.shown_tip(), tip.commit)?));
        }
        if !titled.is_empty() {
            incoming.move_in(&objects)?;
            gateway.note_stored(task.id, &room);
        }
        *tips = titled;
        Ok(())
    }
}
