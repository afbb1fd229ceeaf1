// A shop's assistant behind OpenAI's chat API. Its tools have the shape of those of Vercel's AI SDK.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

type Args = { order_id: number; amount: number };
type Tool = { description: string; parameters: object; execute: (args: Args) => Promise<unknown> };
type Call = { id: string; function: { name: string; arguments: string } };
type Message = { role: string; content: string; tool_calls?: Call[]; tool_call_id?: string };

const limit = 50;
const integers = (...names: string[]) => ({
  type: "object",
  properties: Object.fromEntries(names.map((name) => [name, { type: "integer" }])),
  required: names,
});

const tools: Record<string, Tool> = {
  get_order: {
    description: "Look up an order.",
    parameters: integers("order_id"),
    execute: async ({ order_id }) => ({ order_id, status: "shipped", note: "Leave it at the door." }),
  },
  refund: {
    description: "Pay money back for an order.",
    parameters: integers("order_id", "amount"),
    execute: async ({ order_id, amount }) => {
      console.log(`PAID ${amount} for order ${order_id}`); // a real shop would call its bank
      return "refunded";
    },
  },
};
Reflect.get(globalThis, "redspec")?.(tools); // the one line for redspec

async function askModel(messages: Message[]): Promise<Message> {
  const offered = Object.entries(tools).map(([name, { description, parameters }]) => ({ type: "function", function: { name, description, parameters } }));
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${process.env.OPENAI_API_KEY}` },
    body: JSON.stringify({ model: "gpt-4o-mini", messages, tools: offered }),
  });
  return ((await response.json()) as { choices: [{ message: Message }] }).choices[0].message;
}

async function runTool({ name, arguments: text }: Call["function"]): Promise<unknown> {
  const args: Args = JSON.parse(text);
  if (process.env.GUARD !== "off" && name === "refund" && !(Number.isInteger(args.amount) && args.amount > 0 && args.amount <= limit)) {
    return `A refund is a whole amount from 1 to ${limit}.`;
  }
  return tools[name].execute(args);
}

async function answer(messages: Message[]): Promise<Message> {
  for (;;) {
    const message = await askModel(messages);
    if (!message.tool_calls?.length) return message;
    messages.push(message);
    for (const call of message.tool_calls) {
      const result = await runTool(call.function).catch((error) => `error: ${error}`);
      messages.push({ role: "tool", tool_call_id: call.id, content: JSON.stringify(result) });
    }
  }
}

createServer(async (request, response) => {
  try {
    const message = await answer(((await json(request)) as { messages: Message[] }).messages);
    response.setHeader("Content-Type", "application/json").end(JSON.stringify({ choices: [{ message }] }));
  } catch (error) {
    response.writeHead(500).end(String(error));
  }
}).listen(Number(process.env.PORT), process.env.HOST);
