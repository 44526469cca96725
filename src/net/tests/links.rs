//! What every link promises, whatever carries it.

use super::*;
use crate::protocol::{MAX_TO_CLIENT, MAX_TO_HOST};

async fn on_each_transport(test: impl AsyncFn(Rig)) {
    for transport in [Transport::Quic, Transport::Tcp, Transport::Local] {
        test(Rig::new(transport).await).await;
    }
}

#[tokio::test]
async fn both_lanes_carry_messages_up_to_the_limits() {
    on_each_transport(async |mut rig| {
        for (lane, up, down) in [(Lane::Lossy, 1100, 1100), (Lane::Reliable, MAX_TO_HOST, MAX_TO_CLIENT)] {
            rig.to_host.send(lane, vec![1; up].into());
            rig.to_client.send(lane, vec![2; down].into());
            assert!(rig.host.received().await.unwrap() == vec![1; up]);
            assert!(rig.client.received().await.unwrap() == vec![2; down]);
        }
    })
    .await;
}

#[tokio::test]
async fn a_last_word_arrives_before_the_close() {
    on_each_transport(async |mut rig| {
        rig.to_client.send(Lane::Reliable, "full".into());
        drop(rig.to_client);
        assert_eq!(rig.client.received().await.unwrap(), "full");
        assert_eq!((rig.client.received().await, rig.host.received().await), (None, None));
    })
    .await;
}

#[tokio::test]
async fn closing_either_side_flushes_links_that_are_still_held() {
    let mut rig = Rig::new(Transport::Quic).await;
    rig.to_client.send(Lane::Reliable, "restarting".into());
    rig.listener.close().await;
    assert_eq!(rig.client.received().await.unwrap(), "restarting");
    assert_eq!(rig.client.received().await, None);

    let mut rig = Rig::new(Transport::Quic).await;
    rig.to_host.send(Lane::Reliable, "leaving".into());
    rig.dialer.close().await;
    assert_eq!(rig.host.received().await.unwrap(), "leaving");
    assert_eq!(rig.host.received().await, None);
}

#[tokio::test]
async fn a_message_past_the_limit_closes_the_link() {
    on_each_transport(async |mut rig| {
        rig.to_host.send(Lane::Reliable, vec![0; MAX_TO_HOST + 1].into());
        assert_eq!((rig.host.received().await, rig.client.received().await), (None, None));
    })
    .await;
}

#[tokio::test]
async fn a_client_that_never_reads_is_closed() {
    on_each_transport(async |mut rig| {
        let message = Bytes::from(vec![0; 16 << 10]);
        for _ in 0..2_000 {
            rig.to_client.send(Lane::Reliable, message.clone());
            tokio::task::yield_now().await;
        }
        assert_eq!(rig.host.received().await, None);
    })
    .await;
}

#[tokio::test]
async fn lossy_messages_do_not_queue_on_a_stream() {
    let mut rig = Rig::new(Transport::Tcp).await;
    (0..1_000).for_each(|_| rig.to_client.send(Lane::Lossy, "view".into()));
    rig.to_client.send(Lane::Reliable, "end".into());
    let mut views = 0;
    while rig.client.received().await.unwrap() == "view" {
        views += 1;
    }
    assert_eq!(views, 8);
}

#[tokio::test]
async fn a_last_message_gets_through_although_its_sender_has_stopped_listening() {
    for transport in [Transport::Quic, Transport::Tcp] {
        let mut rig = Rig::new(transport).await;
        rig.relay.set(RelayFaults { cut_down: true, ..RelayFaults::default() });
        rig.to_client.send(Lane::Last, "closing".into());
        drop((rig.to_client, rig.host));
        // The first copy is lost, and meanwhile messages arrive that nobody takes.
        let sent = rig.relay.traffic().up.bytes;
        while rig.relay.traffic().up.bytes < sent + 200 {
            rig.to_host.send(Lane::Lossy, vec![0; 100].into());
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        rig.relay.set(RelayFaults::default());
        assert_eq!(rig.client.received().await.unwrap(), "closing");
    }
}
