//! Threads as wholes: the list, search, renaming, deleting and moving them.

use std::io;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::request::{Query, bad, object};
use super::{Answer, Shared, json_of, json_text};
use crate::Owner;
use crate::store::threads::{self, MAX_TITLE_CHARS, Name, Thread};
use crate::store::transfer::{self, Import};
use crate::store::{Fault, search};

pub async fn list(State(runs): Shared, owner: Owner, query: Query) -> Answer {
    let cursor = |cursor: String| {
        let (updated, key) = cursor.split_once('-')?;
        updated.parse().ok().zip(key.parse().ok())
    };
    let before =
        query.get("before").map(|before| cursor(before).ok_or_else(|| bad("before is not a cursor.")));
    let (before, limit) = (before.transpose()?, query.limit()?);
    let mut threads = runs.store.read(move |sql| threads::list(sql, &owner, before, limit + 1)).await?;
    let has_more = threads.len() > limit;
    threads.truncate(limit);
    let before = threads.last().filter(|_| has_more).map(|last| format!("{}-{}", last.updated, last.key));
    Ok(json_of(
        &json!({ "threads": threads.iter().map(Thread::to_json).collect::<Value>(), "before": before }),
    ))
}

pub async fn search(State(runs): Shared, owner: Owner, query: Query) -> Answer {
    let (words, limit) = (query.get("q").unwrap_or_default(), query.limit()?);
    let hits = runs.store.read(move |sql| search::search(sql, &owner, &words, limit)).await?;
    Ok(json_of(&json!({ "hits": hits })))
}

pub async fn get(State(runs): Shared, name: Name) -> Answer {
    Ok(json_of(&runs.store.read(move |sql| threads::get(sql, &name)).await?.to_json()))
}

pub async fn rename(State(runs): Shared, name: Name, request: Request) -> Answer {
    let body = object(&runs, request).await?;
    let title = body["title"].as_str().map(str::trim);
    let title = title.filter(|title| (1..=MAX_TITLE_CHARS).contains(&title.chars().count()));
    let title =
        title.ok_or_else(|| bad(format!("title must have 1 to {MAX_TITLE_CHARS} characters.")))?.to_owned();
    let rename = runs.store.write(move |sql| {
        let mut thread = threads::lock(sql, &name)?;
        thread.renamed = true;
        thread.set_title(sql, &title, MAX_TITLE_CHARS)?;
        thread.save(sql).map(|()| thread)
    });
    Ok(json_of(&rename.await?.to_json()))
}

pub async fn delete(State(runs): Shared, name: Name) -> Answer {
    // A run that cannot be stored as stopped has stopped all the same, and finds its thread gone.
    let _ = runs.cancel(name.clone(), None).await;
    // First, so that a failure can be retried; and a thread may have uploads before it exists.
    if let Some(attachments) = &runs.settings.attachments {
        attachments.delete_thread(&name.owner, &name.id).await?;
    }
    let delete = runs.store.write(move |sql| {
        let thread = threads::lock(sql, &name)?;
        let key = thread.key;
        thread.delete(sql).map(|()| key)
    });
    runs.hub.wake(Some(delete.await?));
    Ok(StatusCode::NO_CONTENT.into_response())
}

pub async fn stats(State(runs): Shared, name: Name) -> Answer {
    let stats = runs.store.read(move |sql| {
        let thread = threads::get(sql, &name)?;
        threads::stats(sql, &name.owner, Some(thread.key))
    });
    Ok(json_of(&stats.await?))
}

pub async fn all_stats(State(runs): Shared, owner: Owner) -> Answer {
    Ok(json_of(&runs.store.read(move |sql| threads::stats(sql, &owner, None)).await?))
}

pub async fn export(State(runs): Shared, name: Name) -> Answer {
    let Name { owner, id } = name.clone();
    let export = runs.store.read(move |sql| {
        let thread = threads::get(sql, &name)?;
        transfer::export(sql, &thread)
    });
    let document = export.await?;
    let Some(attachments) = &runs.settings.attachments else { return Ok(json_of(&document)) };
    // The files follow one at a time, since a thread may have more of them than there is memory.
    let files = attachments.export(&owner, &id).await?.enumerate().map(|(index, file)| {
        let file = file.map_err(|_| io::Error::other("an attachment could not be read"))?;
        io::Result::Ok(format!("{}{file}", if index == 0 { "" } else { "," }))
    });
    let mut opening = document.to_string();
    opening.replace_range(opening.len() - 1.., ",\"attachments\":[");
    let pieces = stream::iter([Ok(opening)]).chain(files).chain(stream::iter([Ok("]}".into())]));
    Ok(json_text(Body::from_stream(pieces)))
}

pub async fn import(State(runs): Shared, name: Name, request: Request) -> Answer {
    let mut document = object(&runs, request).await?;
    let files = document["attachments"].take();
    let attachments = runs.settings.attachments.as_ref();
    let import = Import::new(document, |message| {
        attachments.inspect(|attachments| attachments.rehome(&name.owner, &name.id, message));
    })?;
    if let Value::Array(files) = files
        && !files.is_empty()
    {
        let attachments =
            attachments.ok_or_else(|| bad("The export has attachments, and this server keeps none."))?;
        // Files are stored before the messages that name them, but not into a thread that exists.
        let wanted = name.clone();
        match runs.store.read(move |sql| threads::get(sql, &wanted)).await {
            Ok(_) => return Err(transfer::exists()),
            Err(Fault::Refused(_)) => attachments.import(&name.owner, &name.id, files).await?,
            Err(fault) => return Err(fault.into()),
        }
    }
    let thread = runs.store.write(move |sql| import.store(sql, &name)).await?;
    Ok((StatusCode::CREATED, json_of(&thread.to_json())).into_response())
}
