// Asks treecolor one game, and then streams three: npm start ADDRESS.

import { credentials, loadPackageDefinition } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import type { ProtoGrpcType } from "./generated/solver";
import type { SolveResponse__Output } from "./generated/treecolor/v1/SolveResponse";

// The types in ./generated are made with the same `defaults` and `oneofs`.
const options = { includeDirs: ["../../proto"], defaults: true, oneofs: true };
const schema = loadSync("treecolor/v1/solver.proto", options);
const { treecolor } = loadPackageDefinition(schema) as unknown as ProtoGrpcType;
const client = new treecolor.v1.SolverService(process.argv[2], credentials.createInsecure());

// grpc-js cannot put a plain array into `root`, so the list goes as text.
const tree = { text: JSON.stringify([1, 2, null, 3]) };

client.solveOne({ tree, x: 1 }, { deadline: Date.now() + 30_000 }, (error, solution) => {
  if (error) throw error;
  console.log("best move:", solution?.bestMove);

  const stream = client.solve();
  stream.on("data", ({ id, solution, rejection }: SolveResponse__Output) => {
    console.log(id, solution?.secondPlayerWins ?? rejection?.message);
  });
  stream.on("end", () => client.close());
  for (const x of [1, 2, 99]) stream.write({ id: `x=${x}`, tree, x });
  stream.end();
});
