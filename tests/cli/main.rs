//! The command, tried as its users would try it.

#[path = "../common/mod.rs"]
mod common;

mod compare;
mod generate;
mod layers;
mod library;
mod overwriting;
mod page;
mod reading;
mod readme;
mod resaved;
mod resume;
mod run;
mod shards;
mod solve;

use common::Row;

/// The rows without the columns that differ from one run to the next.
fn untimed(mut rows: Vec<Row>) -> Vec<Row> {
    let varies = |column: &str| column.ends_with("_ns") || matches!(column, "peak_kib" | "slowest_case");
    rows.iter_mut().for_each(|row| row.retain(|column, _| !varies(column)));
    rows
}
