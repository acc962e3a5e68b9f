import { existsSync } from 'node:fs';
import { scenario } from 'codex-tape';

export default scenario(
  'A web search, a generated image and a look at that image are each an item',
  async ({ codex, model, step, observe }) => {
    const thread = await codex.startThread();

    step('A web search');
    model.reply({ search: 'greylag goose' }, { say: 'It is grey.' });
    await thread.runTurn('Look up the greylag goose');

    step('A generated image comes in the item, and is saved in the Codex home');
    model.reply({ generateImage: 'A goose at night' }, { say: 'Here it is.' });
    await thread.runTurn('Draw one');
    const { item } = await thread.waitFor<{ item: { savedPath: string } }>('item/completed', {
      item: { type: 'imageGeneration' },
    });
    observe({ saved: existsSync(item.savedPath) });

    step('The model looks at an image');
    model.reply({ viewImage: item.savedPath }, { say: 'It is all black.' });
    await thread.runTurn('What does it show?');
  },
);
