//! Reading a host's own metrics.

use std::net::SocketAddr;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::app::AppError;

pub struct MetricsPage(String);

impl MetricsPage {
    pub async fn fetch(addr: SocketAddr) -> Result<Self, AppError> {
        let (mut stream, mut page) = (TcpStream::connect(addr).await?, String::new());
        stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await?;
        stream.read_to_string(&mut page).await?;
        Ok(Self(page))
    }

    /// `sample` is a metric's name and labels, without `emberline_`.
    pub fn value(&self, sample: &str) -> Result<f64, AppError> {
        let found = self.0.lines().find_map(|line| line.strip_prefix("emberline_")?.strip_prefix(sample));
        found
            .and_then(|value| value.trim().parse().ok())
            .ok_or_else(|| AppError::failed(format!("the host reports no {sample}")))
    }
}
