//! Keeps NUL out of the database, in the one place that every query passes.
//!
//! PostgreSQL refuses text that has it, and anyone can send it, in a comment or in an address.
//! SQLite gets the same text, so that the two behave alike and one can be moved to the other.

use futures_util::future::{BoxFuture, FutureExt, ready};
use futures_util::stream::{self, BoxStream, StreamExt};
use sqlx::any::{AnyArguments, AnyQueryResult, AnyRow, AnyStatement, AnyTypeInfo};
use sqlx::{Any, AnyConnection, Either, Execute, Executor, SqlStr};
use sqlx_core::any::AnyValueKind;

/// A connection that binds U+FFFD in place of each NUL.
#[derive(Debug)]
pub(super) struct WithoutNul<'c>(pub(super) &'c mut AnyConnection);

impl<'c> Executor<'c> for WithoutNul<'c> {
    type Database = Any;

    fn fetch_many<'e, 'q: 'e, E>(
        self,
        query: E,
    ) -> BoxStream<'e, sqlx::Result<Either<AnyQueryResult, AnyRow>>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Any>,
    {
        match cleaned(query) {
            Ok(query) => self.0.fetch_many(query),
            Err(error) => stream::once(ready(Err(error))).boxed(),
        }
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, sqlx::Result<Option<AnyRow>>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Any>,
    {
        match cleaned(query) {
            Ok(query) => self.0.fetch_optional(query),
            Err(error) => ready(Err(error)).boxed(),
        }
    }

    fn prepare_with<'e>(
        self,
        sql: SqlStr,
        parameters: &'e [AnyTypeInfo],
    ) -> BoxFuture<'e, sqlx::Result<AnyStatement>>
    where
        'c: 'e,
    {
        self.0.prepare_with(sql, parameters)
    }
}

fn cleaned<'q>(mut query: impl Execute<'q, Any>) -> sqlx::Result<(SqlStr, Option<AnyArguments>)> {
    let mut arguments = query.take_arguments().map_err(sqlx::Error::Encode)?;
    for value in arguments.iter_mut().flat_map(|arguments| &mut arguments.values.0) {
        let text = match &*value {
            AnyValueKind::Text(text) => text.as_str(),
            AnyValueKind::TextSlice(text) => text,
            _ => continue,
        };
        if text.contains('\0') {
            *value = AnyValueKind::Text(text.replace('\0', "\u{fffd}").into());
        }
    }
    Ok((query.sql(), arguments))
}
