//! A server's log, on standard error: as text, or as one JSON object a line.

use std::io::{self, IsTerminal};

use holdbay_web::api::v1::Failure;
use tracing_subscriber::EnvFilter;

use crate::context::{Context, variable};
use crate::error::{CliError, Result, Status};
use crate::output;

const LEVEL: &str = "HOLDBAY_LOG";
const FORMAT: &str = "HOLDBAY_LOG_FORMAT";

#[derive(Clone, Copy, PartialEq, Eq)]
enum LogFormat {
    Text,
    Json,
}

/// Runs a server with its log. In JSON, even what keeps it from starting is a line of that log.
pub(crate) fn with_log(
    context: &Context,
    default_level: &str,
    serve: impl FnOnce() -> Result,
) -> Result {
    let format = format(context)?;
    let wanted = variable(LEVEL).map(EnvFilter::try_new).transpose();
    let (filter, mistake) = wanted.map_or_else(|cause| (None, Some(cause)), |it| (it, None));
    start(format, filter.unwrap_or_else(|| EnvFilter::new(default_level)));
    if let Some(error) = mistake {
        tracing::warn!(%error, "ignoring {LEVEL}; write it like `debug` or `info,holdbay_web=debug`");
    }
    match serve() {
        Err(error) if format == LogFormat::Json => {
            tracing::error!(hint = error.hint(), "{}", error.message());
            if context.wants_json {
                output::print_json(&Failure::from(error))?;
            }
            Ok(Status::CouldNotRun)
        }
        outcome => outcome,
    }
}

/// Whatever collects a service's log takes its standard output too. That must then have no line
/// of text, and no sign-in link.
pub(crate) fn is_collected(context: &Context) -> bool {
    !context.wants_json && format(context).is_ok_and(|format| format == LogFormat::Json)
}

fn format(context: &Context) -> Result<LogFormat> {
    match variable(FORMAT).as_deref().map(str::trim) {
        Some("json") => Ok(LogFormat::Json),
        None if context.wants_json => Ok(LogFormat::Json),
        Some("text") | None => Ok(LogFormat::Text),
        Some(other) => Err(CliError::cannot_run(
            format!("{FORMAT} is {other:?}, which is no format"),
            "Set it to text or json.",
        )),
    }
}

fn start(format: LogFormat, filter: EnvFilter) {
    // genai traces a server's whole reply, which may quote the key. rmcp logs each request, with
    // the agent's own words.
    let quieted = ["genai=warn", "rmcp=error"].into_iter().flat_map(str::parse);
    let filter = quieted.fold(filter, EnvFilter::add_directive);
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr);
    // It would report a line that cannot be written, as on a full disk, in the same place, and panic.
    let logs = logs.log_internal_errors(false);
    match format {
        LogFormat::Json => {
            logs.json().init();
            std::panic::set_hook(Box::new(|panic| tracing::error!(%panic, "a thread panicked")));
        }
        LogFormat::Text => logs
            .with_target(false)
            .with_ansi(io::stderr().is_terminal() && variable("NO_COLOR").is_none())
            .init(),
    }
}
