//! The `bench` command, which measures this machine's engines and kernels.

use crate::{
    ErrorKind, Result,
    bench::{Bench, Table},
    engine::gpu::Gpu,
    progress::Progress,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The torus [default: 65536 on a graphics card, 16384 on an integrated GPU, otherwise 4096]
    #[arg(long, value_name = "WxH")]
    size: Option<String>,
    /// Print the results as JSON. Its rows are diagnostics, and may change
    #[arg(long)]
    json: bool,
    /// Use the GPU adapter with this index, PCI address or part of a name; see `teralife adapters`
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// Add the rows for large tori, which take minutes without a hardware GPU
    #[arg(long)]
    full: bool,
}

pub(super) fn bench(arguments: &Arguments) -> Result<()> {
    let size = arguments.size.as_deref().map(str::parse).transpose()?;
    let gpu = match pollster::block_on(Gpu::open(arguments.adapter.as_deref(), true)) {
        Err(error) if error.kind() == ErrorKind::Adapter && arguments.adapter.is_none() => None,
        opened => Some(opened?),
    };
    let mut show = |table: &Table, first: usize| {
        let text = if table.rows.is_empty() { table.heading() } else { table.lines(first) };
        if arguments.json {
            note!("{}", text.trim_end());
            return Ok(());
        }
        say!("{}", text.trim_end())
    };
    let table = pollster::block_on(
        Bench::new(gpu, size, arguments.full, &Progress::default(), &mut show).run(),
    )?;
    if arguments.json { say!("{}", serde_json::json!(table)) } else { Ok(()) }
}
