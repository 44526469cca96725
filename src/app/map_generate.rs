//! `emberline map generate`.

use super::args::choice;
use super::{AppError, print};
use crate::game::{Ground, Map};

#[derive(clap::Args)]
pub struct GenerateArgs {
    /// The same seed, depth and ground always give the same gallery
    #[arg(long, value_name = "N")]
    seed: u64,
    /// How far down it lies, from 0 to 9. A run goes from 1 to 4
    #[arg(long, value_name = "D", default_value_t = 1, value_parser = clap::value_parser!(u8).range(0..=9))]
    depth: u8,
    /// [default: chosen by the seed and the depth]
    #[arg(long, value_parser = choice::<Ground>(), ignore_case = true)]
    ground: Option<Ground>,
}

pub fn run(&GenerateArgs { seed, depth, ground }: &GenerateArgs) -> Result<(), AppError> {
    let ground = ground.unwrap_or_else(|| Ground::from_seed(seed, depth));
    print(Map::generate(seed, ground, depth).text())
}
