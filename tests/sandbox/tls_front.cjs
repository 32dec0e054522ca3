// tls_front.cjs PORT PLAIN_PORT: puts TLS, with the certificate in the home folder, before a server.
const { readFileSync } = require("node:fs");
const { connect } = require("node:net");
const { createServer } = require("node:tls");

const [port, plain] = process.argv.slice(2);
const file = (name) => readFileSync(`${process.env.HOME}/${name}`);
createServer({ key: file("model.key"), cert: file("model.pem") }, (client) => {
  const server = connect(plain, "127.0.0.1");
  client.on("error", () => server.destroy());
  server.on("error", () => client.destroy());
  client.pipe(server).pipe(client);
}).listen(port, "127.0.0.1", () => console.log("listening"));
