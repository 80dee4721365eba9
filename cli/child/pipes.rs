//! A child's three pipes, used so that neither side can block the other.

use std::{
    io::{self, Read, Write},
    process::Child,
    time::Duration,
};

use super::Output;

/// One read takes at most this much from a pipe.
const BLOCK: usize = 1 << 14;

const ARE_PIPED: &str = "the child's streams are pipes";

cfg_select! {
    unix => {
        use std::{
            io::PipeReader,
            os::fd::OwnedFd,
            process::ChildStdin,
        };

        use rustix::{
            event::{PollFd, PollFlags, Timespec, poll},
            io::{Errno, ioctl_fionbio},
        };

        /// All on the caller's thread, since a hand-over between threads would double the cost of a bot's move.
        pub(super) struct Pipes {
            stdin: Option<ChildStdin>,
            unsent: Vec<u8>,
            is_input_ended: bool,
            /// Stdout and stderr, until they end.
            readers: [Option<PipeReader>; 2],
            block: Vec<u8>,
        }

        impl Pipes {
            pub(super) fn of(child: &mut Child) -> io::Result<Self> {
                let stdin = child.stdin.take().expect(ARE_PIPED);
                ioctl_fionbio(&stdin, true)?;
                let readers = [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
                Ok(Self {
                    stdin: Some(stdin),
                    unsent: Vec::new(),
                    is_input_ended: false,
                    readers: readers.map(|pipe| pipe.map(PipeReader::from)),
                    block: vec![0; BLOCK],
                })
            }

            pub(super) fn send(&mut self, text: &[u8]) {
                self.unsent.extend_from_slice(text);
                self.write();
            }

            pub(super) fn end_input(&mut self) {
                self.is_input_ended = true;
                self.write();
            }

            pub(super) fn are_closed(&self) -> bool {
                self.readers.iter().all(Option::is_none)
            }

            /// Waits up to `patience` for a pipe to be ready, and says whether any output has come.
            pub(super) fn exchange(&mut self, output: &mut Output, patience: Duration) -> io::Result<bool> {
                let mut pipes: Vec<_> = self.readers.iter().flatten().map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
                pipes.extend(self.stdin.iter().filter(|_| !self.unsent.is_empty()).map(|pipe| PollFd::new(pipe, PollFlags::OUT)));
                if pipes.is_empty() {
                    return Ok(false);
                }
                match poll(&mut pipes, Timespec::try_from(patience).ok().as_ref()) {
                    Ok(_) | Err(Errno::INTR) => {}
                    Err(error) => return Err(error.into()),
                }
                let mut are_ready = pipes.iter().map(|pipe| !pipe.revents().is_empty());
                let are_ready = self.readers.each_ref().map(|reader| reader.is_some() && are_ready.next() == Some(true));
                let texts = [&mut output.stdout, &mut output.stderr];
                let mut has_come = false;
                for ((reader, text), is_ready) in self.readers.iter_mut().zip(texts).zip(are_ready) {
                    let Some(pipe) = reader.as_mut().filter(|_| is_ready) else { continue };
                    let length = pipe.read(&mut self.block)?;
                    text.extend_from_slice(&self.block[..length]);
                    has_come |= length > 0;
                    reader.take_if(|_| length == 0);
                }
                self.write();
                Ok(has_come)
            }

            fn write(&mut self) {
                if !self.unsent.is_empty() {
                    let length = match self.stdin.as_mut().map(|pipe| pipe.write(&self.unsent)) {
                        Some(Ok(length)) => length,
                        Some(Err(error)) if error.kind() == io::ErrorKind::WouldBlock => 0,
                        // The child has closed its stdin. Its output or its exit status will say what that means.
                        _ => self.unsent.len(),
                    };
                    self.unsent.drain(..length);
                }
                self.stdin.take_if(|_| self.is_input_ended && self.unsent.is_empty());
            }
        }
    }
    _ => {
        use std::{
            sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender},
            thread,
        };

        /// A thread for each pipe, since these cannot be polled.
        pub(super) struct Pipes {
            input: Option<Sender<Vec<u8>>>,
            /// Blocks of output, each with whether it is from stderr.
            blocks: Receiver<(bool, Vec<u8>)>,
            are_closed: bool,
        }

        fn forward(mut pipe: impl Read + Send + 'static, is_stderr: bool, sender: SyncSender<(bool, Vec<u8>)>) -> io::Result<()> {
            let mut block = vec![0; BLOCK];
            let work = move || {
                while let Ok(length @ 1..) = pipe.read(&mut block)
                    && sender.send((is_stderr, block[..length].into())).is_ok()
                {}
            };
            thread::Builder::new().spawn(work).map(drop)
        }

        impl Pipes {
            pub(super) fn of(child: &mut Child) -> io::Result<Self> {
                let (sender, blocks) = mpsc::sync_channel(1);
                forward(child.stdout.take().expect(ARE_PIPED), false, sender.clone())?;
                forward(child.stderr.take().expect(ARE_PIPED), true, sender)?;
                let mut stdin = child.stdin.take().expect(ARE_PIPED);
                let (input, texts) = mpsc::channel::<Vec<u8>>();
                thread::Builder::new().spawn(move || texts.iter().try_for_each(|text| stdin.write_all(&text)))?;
                Ok(Self { input: Some(input), blocks, are_closed: false })
            }

            pub(super) fn send(&mut self, text: &[u8]) {
                // It fails if the child has closed its stdin. Its output or its exit status will say what that means.
                _ = self.input.as_ref().map(|input| input.send(text.into()));
            }

            pub(super) fn end_input(&mut self) {
                self.input = None;
            }

            pub(super) fn are_closed(&self) -> bool {
                self.are_closed
            }

            /// Waits up to `patience` for output, and says whether any has come.
            pub(super) fn exchange(&mut self, output: &mut Output, patience: Duration) -> io::Result<bool> {
                let block = self.blocks.recv_timeout(patience);
                self.are_closed = block == Err(RecvTimeoutError::Disconnected);
                let Ok((is_stderr, block)) = block else { return Ok(false) };
                if is_stderr { &mut output.stderr } else { &mut output.stdout }.extend(block);
                Ok(true)
            }
        }
    }
}
