//! Calls as a Parquet file, a row group at a time.

use std::{io::Write, sync::Arc};

use anyhow::{Context, Result};
use parquet::{
    basic::Compression,
    data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type},
    file::{
        properties::WriterProperties,
        writer::{SerializedFileWriter, SerializedRowGroupWriter},
    },
    schema::parser::parse_message_type,
};

use super::Redacted;
use crate::model::Call;

/// [`Writer::write`] fills the columns in this order.
const SCHEMA: &str = "message call {
    optional int64 time (TIMESTAMP(MICROS, true));
    optional binary host (STRING);
    optional binary server (STRING);
    optional binary tool (STRING);
    optional binary outcome (STRING);
    optional binary kind (STRING);
    optional binary error (STRING);
    optional binary agent (STRING);
    optional binary session (STRING);
    optional binary resource (STRING);
    optional binary path (STRING);
    optional int64 line;
    optional double duration_ms;
    optional int64 attempts;
    optional boolean rated;
}";

pub struct Writer<W: Write + Send> {
    file: SerializedFileWriter<W>,
    host: String,
}

fn column<T: DataType>(
    group: &mut SerializedRowGroupWriter<impl Write + Send>,
    values: impl Iterator<Item = Option<T::T>>,
) -> Result<()> {
    let mut levels = Vec::new();
    let present: Vec<_> =
        values.inspect(|value| levels.push(i16::from(value.is_some()))).flatten().collect();
    let mut column = group.next_column()?.context("more columns than the schema has")?;
    column.typed::<T>().write_batch(&present, Some(&levels), None)?;
    Ok(column.close()?)
}

impl<W: Write + Send> Writer<W> {
    pub fn new(out: W, host: &str) -> Result<Self> {
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let file = SerializedFileWriter::new(
            out,
            Arc::new(parse_message_type(SCHEMA)?),
            Arc::new(properties),
        )?;
        Ok(Self { file, host: host.into() })
    }

    pub fn write(&mut self, calls: &Redacted<Vec<Call>>) -> Result<()> {
        let mut rows = self.file.next_row_group()?;
        let group = &mut rows;
        column::<Int64Type>(
            group,
            calls.iter().map(|call| call.time.map(|time| time.nanos().div_euclid(1000))),
        )?;
        column::<ByteArrayType>(
            group,
            std::iter::repeat_n(Some(self.host.as_str().into()), calls.len()),
        )?;
        let texts: [fn(&Call) -> Option<&str>; 9] = [
            |call| call.server.as_deref(),
            |call| call.tool.as_deref(),
            |call| Some(call.outcome.into()),
            |call| call.kind.as_deref(),
            |call| call.error.as_deref(),
            |call| call.agent.as_deref(),
            |call| call.session.as_deref(),
            |call| call.resource.as_deref(),
            |call| Some(&call.location.origin.path),
        ];
        for text in texts {
            column::<ByteArrayType>(
                group,
                calls.iter().map(|call| text(call).map(ByteArray::from)),
            )?;
        }
        column::<Int64Type>(group, calls.iter().map(|call| call.location.line.try_into().ok()))?;
        column::<DoubleType>(group, calls.iter().map(|call| call.duration.map(|took| took.get())))?;
        column::<Int64Type>(
            group,
            calls.iter().map(|call| call.detail()?.attempts.map(i64::from)),
        )?;
        column::<BoolType>(group, calls.iter().map(|call| Some(call.blind_spot.is_none())))?;
        Ok(rows.close().map(drop)?)
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.file.close().map(drop)?)
    }
}
