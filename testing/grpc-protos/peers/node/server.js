// Serves the schemas in ./schemas with Node's own reflection, and prints its port. Each method
// echoes, through Node's parser and writer. With the argument "keep", fields keep their names.
const grpc = require("@grpc/grpc-js");
const { loadSync } = require("@grpc/proto-loader");
const { ReflectionService } = require("@grpc/reflection");

const definitions = loadSync(["shop.proto", "bare.proto"], {
  includeDirs: [`${__dirname}/schemas`, ...process.env.PROTO_PATH.split(":")],
  keepCase: process.argv[2] === "keep",
});
const server = new grpc.Server();
for (const name of ["acme.shop.Shop", "Bare"]) {
  const echo = (call, reply) => reply(null, call.request);
  const methods = Object.keys(definitions[name]).map((method) => [method, echo]);
  server.addService(definitions[name], Object.fromEntries(methods));
}
new ReflectionService(definitions).addToServer(server);
server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (error, port) => {
  if (error) throw error;
  console.log(port);
});
