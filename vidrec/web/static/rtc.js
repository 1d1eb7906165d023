// WHEP to watch a camera, and WHIP to be one.

import { request } from "./api.js";

const GATHERING_MS = 1000;

// Resolves to a function that hangs up. `onLost` is called if the other side does.
async function connect(path, prepare, onLost) {
  const peer = new RTCPeerConnection({ iceServers: [] });
  prepare(peer);
  try {
    await peer.setLocalDescription();
    await new Promise((resolve) => {
      peer.onicecandidate = ({ candidate }) => candidate || resolve();
      setTimeout(resolve, GATHERING_MS);
    });
    const response = await request("POST", path, { body: peer.localDescription.sdp, type: "application/sdp" });
    await peer.setRemoteDescription({ type: "answer", sdp: await response.text() });
    peer.onconnectionstatechange = () => ["failed", "closed"].includes(peer.connectionState) && onLost();
    return () => {
      peer.close();
      request("DELETE", response.headers.get("Location").slice(1)).catch(() => {});
    };
  } catch (error) {
    peer.close();
    throw error;
  }
}

export function view(camera, video, onLost) {
  const prepare = (peer) => {
    video.srcObject = new MediaStream([peer.addTransceiver("video", { direction: "recvonly" }).receiver.track]);
  };
  return connect(`whep/${encodeURIComponent(camera)}`, prepare, onLost);
}

export async function publish(camera, onLost) {
  if (!navigator.mediaDevices) throw new Error("A browser lends its camera only over HTTPS. Start vidrec with --https.");
  const stream = await navigator.mediaDevices.getUserMedia({ video: { width: 1280, height: 720, frameRate: 15 } });
  const [track] = stream.getVideoTracks();
  track.contentHint = "detail"; // under load, lose frames and not the faces' pixels
  try {
    const prepare = (peer) => peer.addTransceiver(track, { direction: "sendonly" });
    const hangUp = await connect(`whip/${encodeURIComponent(camera)}`, prepare, onLost);
    return () => {
      track.stop();
      hangUp();
    };
  } catch (error) {
    track.stop();
    throw error;
  }
}
