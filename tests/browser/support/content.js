// Generated text in which every piece carries its number, as `n12n`.
export const mark = (index) => `n${index}n`;
export const MARK = /n\d+n/;
export const marksIn = (text) => [...text.matchAll(/n(\d+)n/g)].map(([, index]) => Number(index));

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const paragraph = (index) => `Paragraph ${mark(index)} of the answer.\n\n`;
export const paragraphs = (count) => times(count, paragraph).join('');
export const fence = (language, code) => `\`\`\`${language}\n${code}\n\`\`\`\n`;

/** Questions and answers of very uneven height, which their length does not give away. */
export function history(count) {
  const fillers = ['', `\n\n${'Many plain words. '.repeat(60)}`, '\n\n# A'.repeat(9), '\n- b'.repeat(25), `\n\n${fence('', 'c\n'.repeat(30))}`];
  return times(count, (index) => ({
    id: `m${index}`,
    role: index % 2 ? 'assistant' : 'user',
    content: `Message ${mark(index)}${index % 2 && index < count - 1 ? fillers[(index * 7) % 5] : ''}`,
  }));
}
