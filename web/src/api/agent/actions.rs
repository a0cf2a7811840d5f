//! Each thing that an agent can do, from its request to its reply, whichever way it came in.

use std::time::Duration;

use holdbay_gateway::model::{ChangeId, ThreadId};
use holdbay_gateway::{Agent, Gateway, Result, Waiter, check_name};

use crate::api::v1::{
    AgentMessage, AgentReply, AgentStatus, AgentsCheck, CheckLog, Issue, Receipt, Wake,
};

pub(super) async fn status(gateway: &Gateway, agent: &Agent) -> Result<AgentStatus> {
    Ok(gateway.agent_status(agent).await?.into())
}

pub(super) async fn issue(gateway: &Gateway, agent: &Agent) -> Result<Issue> {
    Ok(gateway.agents_issue(agent).await?.into())
}

pub(super) async fn wait(gateway: &Gateway, waiter: Waiter, timeout: Duration) -> Result<Wake> {
    Ok(gateway.wait(waiter, timeout).await?.into())
}

pub(super) async fn log(gateway: &Gateway, agent: &Agent, asked: AgentsCheck) -> Result<CheckLog> {
    let (change, name) = (asked.change.map(ChangeId), check_name(&asked.check)?);
    Ok(gateway.agents_check_log(agent, change, name).await?.into())
}

pub(super) async fn reply(gateway: &Gateway, agent: &Agent, said: AgentReply) -> Result<Receipt> {
    let thread = gateway.agent_replies(agent, ThreadId(said.thread), &said.message).await?;
    let text = format!("Your reply is in thread {}. Next: holdbay agent wait\n", thread.id);
    Ok(Receipt { change: Some(thread.change.0), text })
}

pub(super) async fn summary(
    gateway: &Gateway,
    agent: &Agent,
    said: AgentMessage,
) -> Result<Receipt> {
    let id = gateway.set_agent_summary(agent, said.change.map(ChangeId), &said.message).await?;
    Ok(Receipt { change: Some(id.0), text: format!("The summary of change {id} is set.\n") })
}

pub(super) async fn stuck(gateway: &Gateway, agent: &Agent, said: AgentMessage) -> Result<Receipt> {
    let change = gateway.agent_is_stuck(agent, said.change.map(ChangeId), &said.message).await?;
    let subject = change.map_or_else(|| "The task".to_owned(), |id| format!("Change {id}"));
    let text =
        format!("{subject} is now a person's turn. Wait for the answer with: holdbay agent wait\n");
    Ok(Receipt { change: change.map(|id| id.0), text })
}
