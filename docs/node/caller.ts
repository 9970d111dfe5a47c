// Streams games to treecolor, and outlasts its restarts: npm start ADDRESS COUNT.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type ChannelCredentials,
  credentials,
  loadPackageDefinition,
  Metadata,
  type ServiceError,
  status,
} from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import type { ProtoGrpcType } from "./generated/solver";
import type { SolveRequest } from "./generated/treecolor/v1/SolveRequest";
import type { SolveResponse__Output } from "./generated/treecolor/v1/SolveResponse";
import type { SolverServiceClient } from "./generated/treecolor/v1/SolverService";

const IN_FLIGHT = 500;
// It gives up after about a minute of failed calls.
const RETRIES = 300;
const PAUSE_MS = 200;
// gRPC may report a stream that ended early as INTERNAL, whatever status the server gave.
const RETRYABLE = [status.UNAVAILABLE, status.INTERNAL];
// By default a channel waits up to two minutes to reconnect, and would miss a server that is back.
const CHANNEL_OPTIONS = { "grpc.max_reconnect_backoff_ms": 1000 };

/** Yields one response for each game, in order. Make the client with CHANNEL_OPTIONS. */
async function* solveAll(
  client: SolverServiceClient,
  games: Iterator<SolveRequest>,
): AsyncGenerator<SolveResponse__Output> {
  const unanswered: SolveRequest[] = [];
  for (let retries = 0; ; retries++) {
    const call = client.solve();
    const sendMore = (): void => {
      while (unanswered.length < IN_FLIGHT && !call.writableEnded) {
        const next = games.next();
        if (next.done) call.end();
        else {
          unanswered.push(next.value);
          call.write(next.value);
        }
      }
    };
    try {
      for (const game of unanswered) call.write(game);
      sendMore();
      for await (const response of call) {
        yield response;
        unanswered.shift();
        retries = 0;
        sendMore();
      }
      return;
    } catch (error) {
      if (!RETRYABLE.includes((error as ServiceError).code) || retries >= RETRIES) throw error;
      await sleep(PAUSE_MS);
    } finally {
      // Cancelling a call that is still open raises an error event.
      call.on("error", () => {}).cancel();
    }
  }
}

/** Uses TLS if the variable CA_FILE names an authority, and then sends the TOKEN, if any. */
function channelCredentials(): ChannelCredentials {
  const { CA_FILE, TOKEN } = process.env;
  if (!CA_FILE) return credentials.createInsecure();
  const tls = credentials.createSsl(readFileSync(CA_FILE));
  if (!TOKEN) return tls;
  const metadata = new Metadata();
  metadata.set("authorization", `Bearer ${TOKEN}`);
  const token = credentials.createFromMetadataGenerator((_call, send) => send(null, metadata));
  return credentials.combineChannelCredentials(tls, token);
}

function* exampleGames(count: number): Generator<SolveRequest> {
  // grpc-js cannot put a plain array into `root`, so the list goes as text.
  const tree = { text: JSON.stringify([1, 2, null, 3]) };
  for (let index = 0; index < count; index++) {
    yield { id: `game-${index}`, tree, x: [1, 2, 99][index % 3] };
  }
}

async function main(address: string, count: number): Promise<void> {
  // The types in ./generated are made with the same `defaults` and `oneofs`.
  const options = { includeDirs: ["../../proto"], defaults: true, oneofs: true };
  const schema = loadSync("treecolor/v1/solver.proto", options);
  const { treecolor } = loadPackageDefinition(schema) as unknown as ProtoGrpcType;
  const client = new treecolor.v1.SolverService(address, channelCredentials(), CHANNEL_OPTIONS);
  for await (const { id, solution, rejection } of solveAll(client, exampleGames(count))) {
    console.log(id, solution?.secondPlayerWins ?? rejection?.message);
  }
  client.close();
}

main(process.argv[2], Number(process.argv[3]));
